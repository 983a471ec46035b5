package io.pqstream.it.harness;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Base64;

/** Objects as lines of text, marked so that they stand out from whatever else a JVM prints. */
final class Wire {
  static final String MARK = "#object ";

  /** What a job returned, or the stack trace of its failure. */
  record Reply(Object value, String failure) implements Serializable {}

  /** Stands in for a {@link Path}, so that jobs can capture one. */
  private record PathName(String name) implements Serializable {
    private Object readResolve() {
      return Path.of(name);
    }
  }

  private Wire() {}

  static String encode(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object part) {
            return part instanceof Path path ? new PathName(path.toAbsolutePath() + "") : part;
          }
        }) {
      out.writeObject(object);
    }
    return MARK + Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  static Object decode(String line) throws IOException, ClassNotFoundException {
    byte[] bytes = Base64.getDecoder().decode(line.substring(MARK.length()));
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }
}
