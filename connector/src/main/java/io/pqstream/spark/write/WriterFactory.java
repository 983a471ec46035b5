package io.pqstream.spark.write;

import io.pqstream.spark.shim.Unchecked;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;

/** What Spark asks a file format for, to open the files of a write in its tasks. */
public abstract class WriterFactory extends OutputWriterFactory {
  private static final long serialVersionUID = 1L;

  /** Opens files. Spark gives each task its own copy. */
  public interface Opener extends Serializable {
    File open(String path, Configuration job) throws IOException;
  }

  /** One file. Spark closes it after a failure too. */
  public interface File {
    void write(InternalRow row) throws IOException;

    void close() throws IOException;
  }

  private WriterFactory() {}

  /** Returns a factory of files whose names end in {@code extension}. */
  public static WriterFactory of(String extension, Opener opener) {
    return new WriterFactory() {
      private static final long serialVersionUID = 1L;

      @Override
      public String getFileExtension(TaskAttemptContext context) {
        return extension;
      }

      @Override
      public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
        try {
          return new Writer(path, opener.open(path, context.getConfiguration()));
        } catch (IOException e) {
          throw Unchecked.rethrow(e);
        }
      }
    };
  }

  static WriterFactory of(OutputWriterFactory sparks) {
    return new WriterFactory() {
      private static final long serialVersionUID = 1L;

      @Override
      public String getFileExtension(TaskAttemptContext context) {
        return sparks.getFileExtension(context);
      }

      @Override
      public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
        return sparks.newInstance(path, schema, context);
      }
    };
  }

  private static final class Writer extends OutputWriter {
    private final String path;
    private final File file;

    Writer(String path, File file) {
      this.path = path;
      this.file = file;
    }

    @Override
    public String path() {
      return path;
    }

    @Override
    public void write(InternalRow row) {
      try {
        file.write(row);
      } catch (IOException e) {
        throw Unchecked.rethrow(e);
      }
    }

    @Override
    public void close() {
      try {
        file.close();
      } catch (IOException e) {
        throw Unchecked.rethrow(e);
      }
    }
  }
}
