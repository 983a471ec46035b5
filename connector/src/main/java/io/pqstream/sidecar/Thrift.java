package io.pqstream.sidecar;

import io.pqstream.format.ThriftStructs;
import io.pqstream.format.UnsupportedFileException;
import java.io.ByteArrayOutputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** What it takes to cut the list of row groups out of an encoded footer, and to splice one in. */
final class Thrift {
  /** The id of {@code FileMetaData.row_groups}. */
  static final int ROW_GROUPS_FIELD = 4;

  /** A list's first byte has the type of its elements in the low half, and its size in the high. */
  static final int EMPTY_STRUCT_LIST = 0x0C;

  /** The high half of a list's first byte where the size follows as a varint. */
  static final int LONG_LIST = 15;

  private Thrift() {}

  static <T extends TBase<?, ?>> T decode(T struct, byte[] bytes) {
    ThriftStructs.read(struct, bytes, 0, bytes.length);
    return struct;
  }

  static byte[] encode(TBase<?, ?> struct) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      struct.write(new TCompactProtocol(new TIOStreamTransport(out)));
    } catch (TException | RuntimeException e) {
      throw new UnsupportedFileException("its footer holds something newer than this code: " + e);
    }
    return out.toByteArray();
  }

  static byte[] structListHeader(int size) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(Math.min(size, LONG_LIST) << 4 | EMPTY_STRUCT_LIST);
    if (size >= LONG_LIST) {
      int rest = size;
      for (; rest >= 0x80; rest >>>= 7) {
        out.write(rest | 0x80);
      }
      out.write(rest);
    }
    return out.toByteArray();
  }
}
