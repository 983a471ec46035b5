package io.pqstream.write;

import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.ReadContext;
import io.pqstream.read.StoredRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Gives a file all the rows of another with the same schema: as stored pages, or entry for entry.
 */
public final class FileCopier {
  private final ParquetFileWriter target;
  private final CopyRules rules;
  private final ReadContext reading;
  private final List<SelfReferences> references;

  /** Takes the rules for the file that is read, and what may decode it. */
  public FileCopier(ParquetFileWriter target, CopyRules rules, ReadContext reading) {
    this.target = target;
    this.rules = rules;
    this.reading = reading;
    this.references = SelfReferences.in(target.schema());
  }

  public void copy() throws IOException {
    target.flushRows();
    Footer footer = rules.file().footer();
    int done = 0;
    for (int group = 0; group < footer.rowGroupCount(); group++) {
      StoredGroup stored =
          references.isEmpty() && footer.rowCount(group) > 0 ? rules.chooseAll(group) : null;
      if (stored != null) {
        copyEntries(done, group);
        copyPages(stored);
        done = group + 1;
      }
    }
    copyEntries(done, footer.rowGroupCount());
  }

  private void copyPages(StoredGroup stored) throws IOException {
    target.expect(stored);
    int step = stored.isWhole() ? (int) stored.rowCount() : 1;
    for (long done = 0; done < stored.rowCount(); done += step) {
      long start = stored.firstRow() + done;
      target.addRows(
          () -> {
            stored.owe(start, start + step, target.columns());
            return step;
          });
    }
  }

  private void copyEntries(int fromGroup, int toGroup) throws IOException {
    if (fromGroup == toGroup) {
      return;
    }
    target.expect(null);
    try (StoredRows rows =
        new StoredRows(reading, rules.source(), rules.file().footer(), fromGroup, toGroup)) {
      List<LeafCopier> leaves = new ArrayList<>();
      for (SchemaNode leaf : target.schema().leaves()) {
        OpenPage page = target.columns().get(leaf.leafIndex()).page();
        leaves.add(new LeafCopier(leaf, rows.entries(leaf), leaf, page));
      }
      IntSupplier copyRow =
          () -> {
            leaves.forEach(LeafCopier::copyRow);
            return 1;
          };
      for (int count = rows.next(); count > 0; count = rows.next()) {
        for (SelfReferences group : references) {
          group.refuse(rows);
        }
        leaves.forEach(LeafCopier::startBatch);
        for (int row = 0; row < count; row++) {
          target.addRows(copyRow);
        }
      }
    }
  }
}
