package io.pqstream.spark.v2;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.io.FileVersion;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.IsNull;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Not;
import org.apache.spark.sql.sources.Or;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PartitionFilterTest {
  /** Returns which of the values of the one partition column pass. */
  private static List<@Nullable Object> kept(
      String column, Filter filter, @Nullable Object... values) {
    List<DataFile> files =
        Arrays.stream(values)
            .map(
                value ->
                    new DataFile(
                        new FileVersion("f", 1, 1, null),
                        "f",
                        Collections.singletonList(value),
                        List.of()))
            .toList();
    return PartitionFilter.apply(List.of(filter), StructType.fromDDL(column), files).stream()
        .<@Nullable Object>map(file -> file.partitionValues().get(0))
        .toList();
  }

  @Test
  void judgesComparisonsAndNulls() {
    assertThat(kept("p int", new In("p", new Object[] {3, null, 1}), 1, 2, 3, null))
        .containsExactly(1, 3);
    assertThat(kept("p int", new In("p", new Object[0]), 1, null)).isEmpty();
    assertThat(kept("p int", new Or(new IsNull("p"), new LessThanOrEqual("p", 1)), 1, 2, null))
        .containsExactly(1, null);
  }

  @Test
  void convertsLiteralsToSparksValues() {
    assertThat(kept("p date", new EqualTo("p", Date.valueOf("1970-01-03")), 1, 2))
        .containsExactly(2);
    assertThat(kept("p date", new EqualTo("p", LocalDate.ofEpochDay(1)), 1, 2)).containsExactly(1);
    Timestamp beforeEpoch = Timestamp.from(Instant.EPOCH.minusNanos(1000));
    assertThat(kept("p timestamp", new EqualTo("p", beforeEpoch), -1L, 0L)).containsExactly(-1L);
    Decimal one = Decimal.apply(100, 5, 2);
    assertThat(kept("p decimal(5,2)", new EqualTo("p", BigDecimal.ONE), one, Decimal.apply(2)))
        .containsExactly(one);
    // In UTF-16 a character beyond the basic plane sorts before U+FB01, and in UTF-8 after it.
    UTF8String astral = UTF8String.fromString(Character.toString(0x1F600));
    assertThat(kept("p string", new GreaterThan("p", Character.toString(0xFB01)), astral))
        .containsExactly(astral);
  }

  @Test
  void keepsWhatItCannotJudge() {
    assertThat(kept("p double", new EqualTo("p", 0.0), -0.0)).hasSize(1);
    assertThat(kept("p int", new Not(new EqualTo("other", 1)), 1)).hasSize(1);
    assertThat(kept("p int", new Or(new EqualTo("p", 2), new EqualTo("other", 1)), 1)).hasSize(1);
    assertThat(kept("`a.b` int", new EqualTo("a.b", 2), 1)).hasSize(1);
    assertThat(kept("`a.b` int", new EqualTo("`a.b`", 2), 1)).isEmpty();
  }
}
