package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.PqStream;
import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.SparkHome;
import io.pqstream.it.harness.SparkJvm;
import io.pqstream.it.lake.History.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for both libraries. {@code -Dpqstream.tries=N} runs more histories. */
@Tag("lake")
class HistoryIT {
  @ParameterizedTest
  @EnumSource
  void everyVersionOfARandomHistoryIsRight(Library library) {
    long first = Long.getLong("pqstream.seed", 1);
    for (long next = first; next < first + Long.getLong("pqstream.tries", 1); next++) {
      long seed = next;
      LakeSpark.shared().run(spark -> new History(spark, library, seed).check());
    }
  }

  @Test
  void doctorFindsBothAndInspectLeavesTheirMetadataAlone() {
    LakeSpark.shared()
        .run(
            spark -> {
              assertThat(PqStream.doctor(spark))
                  .containsPattern("Delta .* is served")
                  .containsPattern("Iceberg .* is served");
              spark.sql(
                  "create table inspected using delta tblproperties ('delta.enableDeletionVectors'='true') as from range(0, 9, 1, 1) select id");
              spark.sql(
                  "create table ice.db.inspected using iceberg tblproperties ('format-version'='3', 'write.delete.mode'='merge-on-read') as from range(0, 9, 1, 1) select id");
              String iceberg =
                  spark.conf().get("spark.sql.catalog.ice.warehouse") + "/db/inspected";
              spark.sql("delete from inspected where id = 3");
              spark.sql("delete from ice.db.inspected where id = 3");
              for (String folder : List.of("spark-warehouse/inspected", iceberg)) {
                List<Row> reports = PqStream.inspect(spark, folder).collectAsList();
                assertThat(reports).singleElement().asString().contains(".parquet", "streams");
              }
            });
  }

  /** Executors share no static state with the driver, and get every jar after they have started. */
  @Test
  void executorsOfTheirOwnGetTheJarsFromPackages(@TempDir Path folder) throws IOException {
    List<String> packages = new ArrayList<>();
    for (Path jar :
        Stream.concat(Stream.of(Project.jar()), SparkHome.tableJars().stream()).toList()) {
      String name = "p" + packages.size();
      Files.copy(
          jar,
          Files.createDirectories(folder.resolve("m2/local/" + name + "/1"))
              .resolve(name + "-1.jar"));
      packages.add("local:" + name + ":1");
    }
    Path ivy = SparkHome.ivySettings(folder);
    try (SparkJvm cluster =
        LakeSpark.start(
            "--packages=" + String.join(",", packages),
            "--conf=spark.jars.ivySettings=" + ivy,
            "--conf=spark.jars.ivy=" + folder.resolve("ivy"),
            "--master=local-cluster[1,2,512]",
            "--conf=spark.executor.memory=512m",
            "--conf=spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1")) {
      cluster.run(
          spark -> {
            for (Library library : Library.values()) {
              new History(spark, library, 2).checkBriefly();
            }
          });
    }
  }
}
