package io.pqstream.property;

/** A row's position in its file, and its values as {@link RowText} spells them. */
record IndexedRow(long index, String values) {}
