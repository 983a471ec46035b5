package io.pqstream.write;

import io.pqstream.format.write.FileOutput;
import io.pqstream.format.write.PageSummary;
import io.pqstream.memory.ChunkedBuffer;
import io.pqstream.memory.Closeables;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The finished pages of a chunk. They wait, each behind its summary, until it is the chunk's turn
 * in the file and its dictionary is final. From then on they go straight there.
 */
final class FinishedPages implements Closeable {
  final ChunkedBuffer dictionary;
  final ChunkedBuffer data;
  private final List<PageSummary> written = new ArrayList<>(0);
  private @Nullable FileOutput out;

  /** A dictionary that is copied is dropped again if any of its pages turns out to be unfit. */
  private boolean mayBeDropped;

  FinishedPages(ChunkedBuffer dictionary, ChunkedBuffer data) {
    this.dictionary = dictionary;
    this.data = data;
  }

  long waitingBytes() {
    return dictionary.size() + data.size();
  }

  void startTurn(FileOutput file) {
    out = file;
  }

  /** Says that the dictionary is final, and tells whether all pages so far are in the file. */
  boolean passOn() throws IOException {
    if (out == null || mayBeDropped) {
      return false;
    }
    for (ChunkedBuffer buffer : List.of(dictionary, data)) {
      while (buffer.size() > 0) {
        PageSummary summary = PageSummary.takeFrom(buffer);
        out.transferFrom(buffer, summary.storedSize);
        written.add(summary);
      }
    }
    return true;
  }

  /** Begins a page of another file, and returns where its header and its body go. */
  OutputStream startStored(PageSummary summary, boolean isDictionary) throws IOException {
    mayBeDropped |= isDictionary;
    if (passOn()) {
      written.add(summary);
      return Objects.requireNonNull(out);
    }
    ChunkedBuffer buffer = isDictionary ? dictionary : data;
    buffer.write(summary.toBytes());
    return buffer;
  }

  /** Writes what still waits, and returns the summaries of all the chunk's pages. */
  List<PageSummary> endTurn() throws IOException {
    mayBeDropped = false;
    passOn();
    out = null;
    List<PageSummary> all = List.copyOf(written);
    written.clear();
    return all;
  }

  /** Drops the pages that wait. More may be added. */
  @Override
  public void close() throws IOException {
    mayBeDropped = false;
    Closeables.closeAll(List.of(dictionary, data));
  }
}
