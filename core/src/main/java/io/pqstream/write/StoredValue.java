package io.pqstream.write;

/** A string or binary that is not null, and has a page to itself in its file. */
public final class StoredValue {
  final StoredChunk chunk;
  final long row;
  final Size size;

  StoredValue(StoredChunk chunk, long row, Size size) {
    this.chunk = chunk;
    this.row = row;
    this.size = size;
  }
}
