package io.pqstream.spark.task;

import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.read.BoundRequest;
import io.pqstream.read.FileScan;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.filter.Condition;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.read.type.Column;
import io.pqstream.spark.types.ReaderTypes;
import io.pqstream.write.CopyRules;
import io.pqstream.write.Field;
import io.pqstream.write.StoredFile;
import io.pqstream.write.StoredGroup;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;

/** Reads a split a row group at a time, each without the columns that the writer will copy. */
final class CopyPasses {
  private final CopyHint hint;
  private final CopyRules.Passing passing;
  private final RequiredColumns required;
  private final ReadContext context;
  private final List<String> names;

  CopyPasses(CopyHint hint, StructType named, RequiredColumns required, ReadContext context) {
    this.hint = hint;
    this.required = required;
    this.context = context;
    this.names = List.of(named.fieldNames());
    Map<Integer, Integer> outputs = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      Integer output = hint.outputs().get(names.get(i));
      if (output != null) {
        outputs.put(i, output);
      }
    }
    Field root = Field.root(ReaderTypes.columns(hint.schema()), hint.layout().template().schema());
    this.passing = new CopyRules.Passing(root, outputs, hint.keepsOldDates());
  }

  /**
   * Takes the row groups that overlap the request's split. Every task comes to the same choice for
   * a row group, so one that is copied whole need not be shared.
   *
   * @param plain reads the row groups of which nothing is copied
   */
  FilePasses.Passes of(
      FileSource source,
      StoredFile file,
      ScanRequest request,
      List<Integer> groups,
      Function<ScanRequest, FilePasses.Passes> plain) {
    CopyRules rules = new CopyRules(hint.layout(), file, source);
    BoundRequest bound = context.bind(request, file.footer());
    boolean allRows = !hint.filtered() && request.condition().equals(Condition.ANYTHING);
    Deque<Integer> left = new ArrayDeque<>(groups);
    Deque<FilePasses.Passes> ready = new ArrayDeque<>();
    return () -> {
      BitSet decoded = new BitSet();
      while (ready.isEmpty() && !left.isEmpty()) {
        int group = left.remove();
        StoredGroup stored = rules.choose(group, bound, passing, allRows);
        if (stored == null) {
          decoded.set(group);
        } else {
          ready.add(() -> open(source, file.footer(), without(stored, group, request), stored));
        }
      }
      if (!decoded.isEmpty()) {
        ready.addFirst(plain.apply(request.withSelection(RowSelection.ofGroups(decoded::get))));
      }
      return ready.isEmpty() ? null : ready.remove().next();
    };
  }

  private ScanRequest without(StoredGroup stored, int group, ScanRequest request) {
    List<Column> columns = new ArrayList<>(request.columns());
    passing
        .outputs()
        .forEach(
            (column, output) -> {
              if (stored.has(output)
                  && !hint.used().contains(names.get(column))
                  && Condition.tests(request.condition())
                      .noneMatch(test -> test.column().get(0).equals(column))) {
                columns.set(column, columns.get(column).withConstant(null));
              }
            });
    return request
        .withColumns(columns)
        .withSelection(RowSelection.ofGroups(other -> other == group))
        .sharingRowGroups(stored.isWhole() ? Long.MAX_VALUE : request.pieceBytes());
  }

  private FileBatches open(FileSource file, Footer footer, ScanRequest request, StoredGroup stored)
      throws IOException {
    FileScan scan = FileScan.open(context, file, footer, request);
    return new FilePasses.ScanBatches(scan, required.views(scan), 0, null, stored);
  }
}
