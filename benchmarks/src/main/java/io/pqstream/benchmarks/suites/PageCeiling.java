package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import java.nio.file.Path;
import java.util.Map;

/** Shows how much of the time on the huge page any reader needs, and how much is pqstream's own. */
final class PageCeiling {
  private PageCeiling() {}

  public static void main(String[] arguments) throws Exception {
    Path file = PageSuite.file(1);
    DirectReader reader = new DirectReader(file, PageAlone.SCHEMA);
    Map<String, Double> times =
        new Race("page ceiling")
            .add("bare zstd-jni", () -> BareZstd.intoOneBuffer(file))
            .add("zstd-jni, into a new array for each value", () -> BareZstd.intoNewArrays(file))
            .add("pqstream, outside Spark", () -> PageAlone.read(reader, 1))
            .run(1, 7);
    double bare = times.values().iterator().next();
    ResultTable table = new ResultTable("page-ceiling", "contender", "time", "speed against bare");
    times.forEach((contender, time) -> table.add(contender, seconds(time), ratio(bare / time)));
    table.publish();
  }
}
