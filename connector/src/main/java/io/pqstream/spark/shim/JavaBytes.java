package io.pqstream.spark.shim;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;

/**
 * Carries objects through an RDD as bytes. Spark would give them to the job's serializer, and Kryo
 * refuses records and, in some jobs, every class that was not registered.
 */
public final class JavaBytes {
  private JavaBytes() {}

  public static byte[] pack(Serializable value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return bytes.toByteArray();
  }

  /** Restores what {@link #pack} made in this application. */
  @SuppressWarnings("BanSerializableRead")
  public static <T> T unpack(byte[] bytes, Class<T> type) throws IOException {
    try (ObjectInputStream in = new UserClasses(new ByteArrayInputStream(bytes))) {
      return type.cast(in.readObject());
    } catch (ClassNotFoundException e) {
      throw new IOException("a task's class is unknown here", e);
    }
  }

  /** Also finds the classes of user-defined types, which only the context's loader may know. */
  private static final class UserClasses extends ObjectInputStream {
    UserClasses(InputStream in) throws IOException {
      super(in);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass described)
        throws IOException, ClassNotFoundException {
      try {
        return super.resolveClass(described);
      } catch (ClassNotFoundException e) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return Class.forName(described.getName(), false, loader);
      }
    }
  }
}
