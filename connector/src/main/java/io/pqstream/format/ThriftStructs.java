package io.pqstream.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Parses Parquet's Thrift structures from bytes that may be damaged. */
public final class ThriftStructs {
  private ThriftStructs() {}

  /**
   * Fills {@code struct} from the front of the given bytes, and returns how many it took.
   *
   * @throws CorruptFileException if they do not hold one; nothing large is allocated before that
   */
  public static int read(TBase<?, ?> struct, byte[] bytes, int offset, int length) {
    try {
      CompactReader vetting = new CompactReader(bytes, offset, length);
      vetting.skipStruct();
      int taken = (int) vetting.position() - offset;
      // Thrift checks each list against the message size, at a few bytes for every element.
      int messageSize = (int) Math.min(Integer.MAX_VALUE, 8L * taken);
      TConfiguration limits =
          new TConfiguration(messageSize, messageSize, TConfiguration.DEFAULT_RECURSION_DEPTH);
      struct.read(
          new TCompactProtocol(
              new TIOStreamTransport(limits, new ByteArrayInputStream(bytes, offset, taken)),
              taken,
              taken));
      return taken;
    } catch (CorruptFileException e) {
      throw e;
    } catch (IOException | TException | RuntimeException e) {
      String problem = String.valueOf(e.getMessage());
      throw new CorruptFileException(problem.substring(0, Math.min(problem.length(), 120)), e);
    }
  }
}
