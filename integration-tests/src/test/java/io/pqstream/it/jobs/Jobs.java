package io.pqstream.it.jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Draws the job of a seed. Seeds take turns among some outlines of a job, so that a few in a row
 * reach every rule; all else is left to chance.
 */
final class Jobs {
  static final String ADAPTIVE = "spark.sql.adaptive.enabled";

  private static final String VECTORIZED = "spark.sql.parquet.enableVectorizedReader";
  private static final String NESTED_VECTORIZED =
      "spark.sql.parquet.enableNestedColumnVectorizedReader";
  private static final String ICEBERG_VECTORIZED = "spark.sql.iceberg.vectorization.enabled";

  /** The outlines repeat after so many seeds. The first 20 each aim at a rule or a known risk. */
  private static final int ROUND = 25;

  private static final List<Layout> LARGE =
      List.of(Layout.PAGE_FOR_EACH_VALUE, Layout.HUGE_PAGES, Layout.COMPRESSED);

  private final Dice dice;
  private final Layout layout;
  private final Map<String, String> settings = new TreeMap<>();
  private final Steps steps;
  private final Endings endings;
  private final List<Step> drawn = new ArrayList<>();
  private Known known = Known.SCAN;

  private Jobs(Dice dice, int turn) {
    this.dice = dice;
    layout =
        switch (turn) {
          case 0, 1 -> Layout.ONE_ROW_GROUP;
          case 2 -> Layout.COMPRESSED;
          case 14, 15, 16 -> Layout.PAGE_FOR_EACH_VALUE;
          case 6 -> Layout.HUGE_PAGES;
          case 19 -> Layout.SMALL_VALUES;
          case 3, 4, 5, 7 -> dice.among(LARGE);
          default -> dice.oneIn(4) ? Layout.SMALL_VALUES : dice.among(LARGE);
        };
    drawSettings();
    steps = new Steps(dice, layout.rows, !settings.containsKey(ADAPTIVE));
    endings = new Endings(dice, layout);
  }

  static Job draw(long seed, List<Source> sources) {
    Dice dice = new Dice(seed);
    Source source = dice.among(sources);
    int turn = Math.floorMod(seed, ROUND);
    if ((turn == 16 || turn == 17) && !source.format.equals("parquet")) {
      // These aim at what is done only for folders.
      turn = ROUND - 1;
    }
    if (source == Source.DELTA && seed == 18) {
      // Its rules need Iceberg's nested columns as vectors.
      source = Source.ICEBERG;
    }
    if (source == Source.ICEBERG && List.of(0L, 2L, 10L).contains(seed)) {
      // Iceberg keeps its own splits and pushdown, so only Delta reaches the rules of these turns.
      source = Source.DELTA;
    }
    Jobs job = new Jobs(dice, turn);
    Supplier<Ending> endings = job.drawSteps(turn);
    Ending ending = endings.get();
    while (!ending.needs().test(job.known)) {
      ending = job.endings.any();
    }
    return new Job(source, job.layout, job.settings, job.drawn, ending);
  }

  private void drawSettings() {
    sometimes(3, ADAPTIVE, false);
    sometimes(4, "spark.sql.codegen.wholeStage", false);
    sometimes(10, "spark.sql.codegen.factoryMode", "NO_CODEGEN");
    sometimes(4, VECTORIZED, false);
    sometimes(4, NESTED_VECTORIZED, false);
    sometimes(6, ICEBERG_VECTORIZED, false);
    sometimes(5, "spark.sql.parquet.columnarReaderBatchSize", 7);
    sometimes(4, "spark.sql.ansi.enabled", dice.oneIn(2));
    sometimes(4, "spark.sql.shuffle.partitions", dice.oneOf(1, 5));
    sometimes(4, "spark.sql.adaptive.coalescePartitions.enabled", false);
    sometimes(6, "spark.sql.autoBroadcastJoinThreshold", -1);
    sometimes(10, "spark.sql.execution.topKSortFallbackThreshold", 5);
    sometimes(8, "spark.sql.optimizer.plannedWrite.enabled", false);
    sometimes(5, "spark.sql.files.maxPartitionBytes", layout.files == 1 ? "9m" : "1m");
    sometimes(5, "spark.pqstream.memoryBudget", "256k");
    settings.put("spark.pqstream.fallback", dice.oneIn(12) ? "always" : "never");
  }

  private void sometimes(int times, String setting, Object value) {
    if (dice.oneIn(times)) {
      settings.put(setting, value.toString());
    }
  }

  /** Returns where the ending is drawn from. */
  private Supplier<Ending> drawSteps(int turn) {
    return switch (turn) {
      case 0, 2 -> {
        add(0, 1, steps::simpleFilter);
        yield dice.oneIn(4) ? endings::write : endings::total;
      }
      case 1, 3 -> {
        add(0, 1, steps::simpleFilter);
        add(1, 1, steps::positional);
        add(0, 1, steps::any);
        yield endings::any;
      }
      case 4 -> {
        add(0, 1, steps::simpleFilter);
        yield endings::outlines;
      }
      case 5 -> {
        add(1, 1, steps::carrier);
        add(1, 1, steps::sort);
        add(0, 2, steps::projection);
        add(0, 1, steps::page);
        yield dice.oneIn(3) ? endings::show : endings::take;
      }
      case 6 -> {
        add(1, 2, steps::carrier);
        add(0, 1, steps::any);
        add(1, 1, dice.oneIn(4) ? steps::carrier : steps::sort);
        yield endings::write;
      }
      case 7 -> {
        add(1, 1, steps::window);
        add(1, 1, steps::orderedAggregate);
        yield endings::any;
      }
      case 8 -> {
        add(0, 1, steps::simpleFilter);
        yield endings::statistics;
      }
      case 9 -> {
        // Spark then takes the reader's vectors as rows.
        settings.put(dice.oneOf(VECTORIZED, NESTED_VECTORIZED), "false");
        add(0, 1, steps::simpleFilter);
        add(2, 3, steps::lambda);
        yield endings::collect;
      }
      case 14 -> {
        // References reach the writer, which copies the pages of their values.
        settings.remove("spark.sql.optimizer.plannedWrite.enabled");
        settings.put("spark.pqstream.fallback", "never");
        settings.put("spark.sql.parquet.compression.codec", layout.codec);
        sometimes(3, "spark.sql.files.maxRecordsPerFile", 7);
        add(0, 1, steps::simpleFilter);
        add(1, 1, dice.oneIn(3) ? steps::carrier : steps::sort);
        add(0, 1, steps::projection);
        yield endings::wholeCopy;
      }
      case 15 -> {
        settings.put("spark.sql.files.openCostInBytes", "1k");
        settings.put("spark.sql.autoBroadcastJoinThreshold", "-1");
        add(1, 1, steps::joinWithStoredKeys);
        yield dice.oneIn(3) ? endings::write : endings::total;
      }
      case 16, 17, 19 -> {
        // The writer then takes the scan's vectors, and the pages of large values.
        List.of(VECTORIZED, NESTED_VECTORIZED, "spark.sql.optimizer.plannedWrite.enabled")
            .forEach(settings::remove);
        if (turn == 19) {
          settings.remove("spark.sql.codegen.wholeStage");
        }
        sometimes(2, "spark.sql.codegen.maxFields", 8);
        settings.put("spark.sql.parquet.compression.codec", layout.codec);
        sometimes(3, "spark.sql.files.maxRecordsPerFile", 7);
        add(0, 1, steps::simpleFilter);
        add(0, 2, dice.oneIn(2) ? steps::projection : steps::lambda);
        yield turn == 19 ? endings::partitionedCopy : endings::copy;
      }
      case 18 -> {
        List.of(VECTORIZED, NESTED_VECTORIZED, ICEBERG_VECTORIZED, "spark.sql.codegen.wholeStage")
            .forEach(settings::remove);
        settings.put("spark.pqstream.fallback", "never");
        add(1, 1, steps::scatteredFilter);
        add(1, 1, steps::computedColumns);
        yield endings::collect;
      }
      case 12 -> endings::take;
      case 13 -> {
        add(0, 2, steps::projection);
        add(0, 1, dice.oneIn(2) ? steps::top : steps::sort);
        yield endings::show;
      }
      case 10, 11 -> {
        add(0, 1, steps::simpleFilter);
        add(1, 1, turn == 10 ? steps::topOfColumn : steps::broadcastJoin);
        add(0, 2, steps::any);
        yield endings::any;
      }
      default -> {
        add(1, 5, steps::any);
        yield endings::any;
      }
    };
  }

  private void add(int least, int most, Supplier<Step> choices) {
    for (int left = dice.between(least, most); left > 0; ) {
      Step step = choices.get();
      if (step.needs().test(known)) {
        drawn.add(step);
        known = step.leaves().apply(known);
        left--;
      }
    }
  }
}
