package io.pqstream.format.write;

import io.pqstream.format.Footer;
import io.pqstream.format.LittleEndian;
import io.pqstream.format.Schema;
import io.pqstream.format.ThriftStructs;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;

/** The schema and the key-value metadata that all files of a write have in their footers. */
public final class FileTemplate implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FileMetaData footer = new FileMetaData();

  /** Takes them from a whole file without rows, so that any other writer can say what they are. */
  public FileTemplate(byte[] emptyFile) {
    int end = emptyFile.length - Footer.TRAILER_BYTES;
    int length = LittleEndian.getInt(emptyFile, end);
    ThriftStructs.read(footer, emptyFile, end - length, length);
  }

  FileTemplate(List<SchemaElement> elements, List<KeyValue> keyValues) {
    footer.setSchema(elements).setKey_value_metadata(keyValues);
  }

  /** Builds the tree of fields. */
  public Schema schema() {
    return Schema.of(elements());
  }

  List<SchemaElement> elements() {
    return footer.getSchema();
  }

  List<KeyValue> keyValues() {
    return Objects.requireNonNullElse(footer.getKey_value_metadata(), List.of());
  }
}
