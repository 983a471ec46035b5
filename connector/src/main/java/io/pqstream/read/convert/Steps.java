package io.pqstream.read.convert;

import io.pqstream.encoding.ValueDecoder;
import io.pqstream.read.convert.Conversion.ToBinaries;
import io.pqstream.read.convert.Conversion.ToLongs;
import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.values.Scratch;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** Passes values through the scratch buffers, a step at a time, on their way to another type. */
final class Steps {
  /** The most bytes that a value made here takes: a UUID as text. */
  private static final int LONGEST_RESULT = 36;

  /** Consumes one step of byte arrays, which follow the {@code done} of earlier steps. */
  @FunctionalInterface
  interface BinaryStep {
    void accept(BinaryValues values, int done);
  }

  private Steps() {}

  static void overBinaries(ValueDecoder from, int count, Scratch scratch, BinaryStep step)
      throws IOException {
    for (int done = 0; done < count; ) {
      BinaryValues values = scratch.binaries();
      int read = from.readBinaries(values, Math.min(count - done, scratch.step()));
      step.accept(values, done);
      done += read;
    }
  }

  /** Maps short byte arrays one by one, which only rare types need. */
  static ToBinaries mapBinaries(UnaryOperator<byte[]> mapping) {
    return (from, into, count, scratch) -> {
      int fitting = fitting(into, count);
      overBinaries(
          from,
          fitting,
          scratch,
          (values, done) -> {
            for (int i = 0; i < values.size(); i++) {
              long value = values.references()[i];
              int start = BinaryValues.offset(value);
              into.add(
                  mapping.apply(
                      Arrays.copyOfRange(
                          values.array(value), start, start + values.length(value))));
            }
          });
      return fitting;
    };
  }

  /** Maps longs to short byte arrays one by one, which only rare types need. */
  static ToBinaries mapLongs(ToLongs source, LongFunction<byte[]> mapping) {
    return (from, into, count, scratch) -> {
      int fitting = fitting(into, count);
      long[] longs = scratch.longs();
      for (int done = 0; done < fitting; done += longs.length) {
        int step = Math.min(fitting - done, longs.length);
        source.read(from, longs, 0, step, scratch);
        for (int i = 0; i < step; i++) {
          into.add(mapping.apply(longs[i]));
        }
      }
      return fitting;
    };
  }

  private static int fitting(BinaryValues into, int count) {
    return (int) Math.min(count, into.room() / LONGEST_RESULT);
  }
}
