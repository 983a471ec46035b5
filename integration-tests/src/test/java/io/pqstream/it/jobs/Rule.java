package io.pqstream.it.jobs;

import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules by which pqstream changes a plan, each with what it leaves in {@link PlanTexts}. */
public enum Rule {
  LATE_FETCH("LateFetch"),
  FETCHED_MEASURES("LateFetch .*measures#"),
  FETCH_BY_SHUFFLES("at Deliveries\\.java"),
  PARKING("_place#"),
  SHORTENED_VALUES("\\.shorten"),
  COMPUTED_AGGREGATE("ScanAggregate"),
  COMPUTED_FILTER("ScanFilter"),
  COMPUTED_PROJECTION("ScanFilter .*year\\(born"),
  OUTLINES("outlines of"),
  DECODED_SIZES("partitions by decoded size"),
  SHARED_ROW_GROUPS("shared row groups"),
  STATISTICS_ANSWERS("answers from statistics"),
  LIMIT("\\[limit"),
  TOP_N("\\[top rows"),
  SCAN_TO_WRITER("ScanToWriter"),
  FILE_ORDER("files by \\["),
  PAGES_TO_WRITER("leaving pages to the writer"),
  SHUFFLED_KEYS("might_contain"),
  JOIN_KEYS("RuntimeBounds \\[dynamicpruning");

  private final Pattern mark;

  Rule(String mark) {
    this.mark = Pattern.compile(mark);
  }

  static Set<Rule> firedIn(String plans) {
    return Stream.of(values())
        .filter(rule -> rule.mark.matcher(plans).find())
        .collect(Collectors.toSet());
  }
}
