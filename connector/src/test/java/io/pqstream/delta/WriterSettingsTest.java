package io.pqstream.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.pqstream.spark.conf.HadoopConfigurations;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class WriterSettingsTest {
  private static final String ROW_GROUP = "parquet.block.size";

  private static Configuration configured(String heap, int cores, Map<String, String> own) {
    Configuration hadoop = new Configuration(false);
    own.forEach(hadoop::set);
    WriterSettings.addTo(
        hadoop,
        new SparkConf(false)
            .setMaster("local-cluster[1,1,1024]")
            .set("spark.executor.memory", heap)
            .set("spark.executor.cores", String.valueOf(cores)));
    return hadoop;
  }

  @Test
  void rowGroupsShrinkOnlyInASmallHeap() {
    assertThat(configured("4g", 8, Map.of()).get(ROW_GROUP)).isNull();
    assertThat(configured("1g", 4, Map.of()).getLong(ROW_GROUP, 0)).isEqualTo(64 << 20);
    assertThat(configured("1g", 64, Map.of()).getLong(ROW_GROUP, 0)).isEqualTo(32 << 20);
  }

  @Test
  void theUsersSettingsStay() {
    Map<String, String> own = Map.of(ROW_GROUP, "7", "parquet.page.size.row.check.min", "500");
    assertThat(configured("1g", 4, own).getPropsWithPrefix("parquet."))
        .containsOnly(entry("block.size", "7"), entry("page.size.row.check.min", "500"));
  }

  @Test
  void aJobTellsThemFromWhatIsSetLater() throws IOException {
    Configuration job = Job.getInstance(configured("1g", 4, Map.of())).getConfiguration();
    assertThat(HadoopConfigurations.isForParquetJava(job, ROW_GROUP)).isTrue();
    job.set(ROW_GROUP, "7");
    assertThat(HadoopConfigurations.isForParquetJava(job, ROW_GROUP)).isFalse();
  }
}
