package io.pqstream.cli;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import picocli.CommandLine.Option;
import scala.Tuple2;

/** The settings of {@code spark-submit}, with those of {@code --conf} over them. */
final class SparkSettings {
  private static final String HADOOP_PREFIX = "spark.hadoop.";

  @Option(
      names = {"-c", "--conf"},
      paramLabel = "KEY=VALUE",
      description = "Set a Spark setting. Prefix Hadoop's with 'spark.hadoop.'.")
  Map<String, String> overrides = new LinkedHashMap<>();

  CommandSpark start(Subcommand command) throws IOException {
    return CommandSpark.start(conf(), command);
  }

  /** Returns Hadoop's settings, for a command that is quicker without a Spark. */
  Configuration hadoop() {
    Configuration hadoop = new Configuration();
    for (Tuple2<String, String> setting : conf().getAllWithPrefix(HADOOP_PREFIX)) {
      hadoop.set(setting._1(), setting._2());
    }
    return hadoop;
  }

  private SparkConf conf() {
    SparkConf conf = new SparkConf();
    overrides.forEach(conf::set);
    return conf;
  }
}
