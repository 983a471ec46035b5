package io.pqstream.spark.shim;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.SparkContext;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * Stands before the scheduler's serializer, where the task of a job's last stage is a pair of an
 * RDD and the job's function. What it changes there, only the executors see.
 */
abstract class ScheduledTasks extends SerializerInstance {
  private static final String FIELD = "closureSerializer";

  final SerializerInstance sparks;
  private final Object scheduler;

  ScheduledTasks(SparkContext context) {
    scheduler = context.dagScheduler();
    sparks = PrivateFields.get(scheduler, FIELD);
  }

  final void install() {
    PrivateFields.set(scheduler, FIELD, this);
  }

  @Override
  public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
    return sparks.deserialize(bytes, type);
  }

  @Override
  public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
    return sparks.deserialize(bytes, loader, type);
  }

  @Override
  public SerializationStream serializeStream(OutputStream out) {
    return sparks.serializeStream(out);
  }

  @Override
  public DeserializationStream deserializeStream(InputStream in) {
    return sparks.deserializeStream(in);
  }
}
