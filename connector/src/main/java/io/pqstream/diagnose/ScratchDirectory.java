package io.pqstream.diagnose;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.ShutdownHookManager;

/** A new local directory that is deleted when closed, or when the user interrupts the JVM. */
public final class ScratchDirectory implements Closeable {
  /** Below Spark's own hook, so that tasks have stopped writing by then. */
  private static final int HOOK_PRIORITY = 20;

  private final Path path;
  private final Runnable delete;

  private ScratchDirectory(Path path) {
    this.path = path;
    this.delete = () -> FileUtil.fullyDelete(path.toFile());
    ShutdownHookManager.get().addShutdownHook(delete, HOOK_PRIORITY);
  }

  public static ScratchDirectory create() throws IOException {
    return new ScratchDirectory(Files.createTempDirectory("pqstream-"));
  }

  public static ScratchDirectory createIn(Path parent) throws IOException {
    return new ScratchDirectory(Files.createTempDirectory(parent.toAbsolutePath(), "pqstream-"));
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(delete);
      delete.run();
    }
  }
}
