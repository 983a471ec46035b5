package io.pqstream.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Writes Parquet's Thrift structures. */
final class ThriftOutput {
  /** Writes something through a protocol. */
  @FunctionalInterface
  interface Message {
    void writeTo(TProtocol protocol) throws TException, IOException;
  }

  private ThriftOutput() {}

  static byte[] toBytes(TBase<?, ?> struct) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(struct::write, bytes);
    return bytes.toByteArray();
  }

  static void write(Message message, OutputStream out) throws IOException {
    try {
      message.writeTo(new TCompactProtocol(new TIOStreamTransport(out)));
    } catch (TException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }
}
