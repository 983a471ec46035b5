package io.pqstream.spark.batches;

import io.pqstream.spark.shim.JavaBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.spark.input.PortableDataStream;
import org.apache.spark.util.io.ChunkedByteBuffer;

/**
 * A piece of a result that waits in a {@link Spool}. It goes to Spark in a type that Spark takes
 * for a piece, and whose bytes it asks for only when their turn has come.
 */
final class SpooledPiece implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Spool spool;
  private final long[] places;
  private final int length;
  private boolean isLast;

  SpooledPiece(Spool spool, InputStream bytes, int length) throws IOException {
    this.spool = spool;
    this.places = spool.add(bytes, length);
    this.length = length;
  }

  /** Has the spool deleted once this is read. */
  void markLast() {
    isLast = true;
  }

  Object standIn(boolean isForPython) throws IOException {
    byte[] packed = JavaBytes.pack(this);
    return isForPython ? new ForPython(packed) : new ForScala(packed);
  }

  private static byte[] read(byte[] packed) {
    try {
      SpooledPiece piece = JavaBytes.unpack(packed, SpooledPiece.class);
      byte[] bytes = piece.spool.read(piece.places, piece.length);
      if (piece.isLast) {
        piece.spool.delete();
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Spark sends Python one of these as it does an array of bytes, for {@code binaryFiles}. */
  private static final class ForPython extends PortableDataStream {
    private static final long serialVersionUID = 1L;

    private final byte[] packed;

    ForPython(byte[] packed) {
      super(
          new CombineFileSplit(new Path[0], new long[0]),
          new TaskAttemptContextImpl(new Configuration(false), new TaskAttemptID()),
          0);
      this.packed = packed;
    }

    @Override
    public byte[] toArray() {
      return read(packed);
    }
  }

  /** Java's serialization needs it public, with a constructor that takes nothing. */
  public static final class ForScala extends ChunkedByteBuffer {
    private static final long serialVersionUID = 1L;

    private byte[] packed;

    public ForScala() {
      this(new byte[0]);
    }

    ForScala(byte[] packed) {
      this.packed = packed;
    }

    @Override
    public InputStream toInputStream(boolean dispose) {
      return new ByteArrayInputStream(read(packed));
    }

    @Override
    public void writeExternal(ObjectOutput out) {
      try {
        out.writeInt(packed.length);
        out.write(packed);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void readExternal(ObjectInput in) {
      try {
        packed = new byte[in.readInt()];
        in.readFully(packed);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
