package io.pqstream.spark.shim;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Gives the tasks of one library's writes another writer, as the scheduler serializes them. Delta
 * builds its format, its job and the top of its plan within one call, so there is no earlier place.
 * Nothing on the driver changes, and all other tasks are serialized as before.
 */
public final class WriteTasks extends ScheduledTasks {
  /** Runs on the scheduler's thread, and fails the job by throwing. */
  @FunctionalInterface
  public interface Choice {
    /** Returns the writer for a job that has been prepared, or null to leave it its own. */
    @Nullable OutputWriterFactory writerOf(Configuration job, StructType columns);
  }

  private final String caller;
  private final Choice choice;

  private WriteTasks(SparkContext context, String caller, Choice choice) {
    super(context);
    this.caller = caller;
    this.choice = choice;
  }

  /** Has {@code choice} decide for every write that the class named {@code caller} submits. */
  public static void intercept(SparkContext context, String caller, Choice choice) {
    if (SparkInternal.WRITE_TASKS.isLinked()) {
      new WriteTasks(context, caller, choice).install();
    }
  }

  @Override
  public <T> ByteBuffer serialize(T task, ClassTag<T> type) {
    if (!(task instanceof Tuple2<?, ?> pair && pair._2().getClass().getName().startsWith(caller))) {
      return sparks.serialize(task, type);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Substituting(bytes)) {
      out.writeObject(task);
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  /** Meets a job's description before the factory that is one of its fields. */
  private final class Substituting extends ObjectOutputStream {
    private @Nullable WriteJobDescription job;

    Substituting(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected Object replaceObject(Object next) {
      if (next instanceof WriteJobDescription description) {
        job = description;
      }
      if (job == null || next != job.outputWriterFactory()) {
        return next;
      }
      StructType columns = Commands.schemaOf(ScalaCollections.list(job, "dataColumns"));
      OutputWriterFactory chosen = choice.writerOf(job.serializableHadoopConf().value(), columns);
      return chosen == null ? next : chosen;
    }
  }
}
