package io.pqstream.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  @Test
  void readsSpilledBytesByPosition(@TempDir Path directory) throws IOException {
    byte[] bytes = new byte[700_001];
    new Random(1).nextBytes(bytes);
    try (Workspace workspace = new Workspace(MemoryBudget.of(1), () -> directory.resolve("a"));
        SpillFile file = workspace.newSpillFile()) {
      file.append(bytes, 0, 5);
      file.append(bytes, 5, bytes.length - 5);
      byte[] back = new byte[bytes.length];
      file.readFully(3, back, 3, bytes.length - 3);
      file.readFully(0, back, 0, 3);
      assertThat(back).isEqualTo(bytes);

      file.clear();
      file.append(bytes, 9, 1);
      assertThat(file.length()).isOne();
      assertThatThrownBy(() -> file.readFully(0, back, 0, 2)).isInstanceOf(EOFException.class);
      assertThat(workspace.bytesSpilled()).isEqualTo(bytes.length + 1);
    }
  }

  @Test
  void closingDeletesForgottenFilesAndReturnsTheReservation(@TempDir Path directory)
      throws IOException {
    MemoryBudgetTest.Pool pool = new MemoryBudgetTest.Pool(100);
    Workspace workspace =
        new Workspace(
            MemoryBudget.reserve(60, pool), () -> Files.createTempFile(directory, "", ".spill"));
    workspace.newSpillFile().close();
    workspace.newSpillFile().append(new byte[9], 0, 9);
    assertThat(workspace.openSpillFiles()).isOne();
    workspace.close();
    assertThat(workspace.openSpillFiles()).isZero();
    assertThat(directory).isEmptyDirectory();
    assertThat(pool.free).isEqualTo(100);
  }

  @Test
  void closesEverythingDespiteFailures() {
    List<String> closed = new ArrayList<>();
    IOException first = new IOException("first");
    IllegalStateException second = new IllegalStateException("second");
    List<Closeable> resources =
        Arrays.asList(
            () -> {
              throw first;
            },
            null,
            () -> {
              throw second;
            },
            () -> closed.add("last"));
    assertThatThrownBy(() -> Closeables.closeAll(resources))
        .isSameAs(first)
        .hasSuppressedException(second);
    assertThat(closed).containsExactly("last");
  }
}
