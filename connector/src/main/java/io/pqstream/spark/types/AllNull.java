package io.pqstream.spark.types;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;

/**
 * Stands, while schemas are merged, for a column that holds only nulls in its file. Such a column
 * can be read as any type, so it yields to the type that another file gives it.
 */
public final class AllNull extends DataType implements Serializable {
  private static final long serialVersionUID = 1L;

  private final DataType type;
  private final boolean declared;

  /**
   * Marks a column.
   *
   * @param type what it is read as if no other file has it
   * @param declared whether the writer chose that type, and did not just need some physical type
   */
  AllNull(DataType type, boolean declared) {
    this.type = type;
    this.declared = declared;
  }

  DataType type() {
    return type;
  }

  boolean declared() {
    return declared;
  }

  @Override
  public int defaultSize() {
    return type.defaultSize();
  }

  @Override
  public DataType asNullable() {
    return this;
  }
}
