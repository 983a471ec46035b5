package io.pqstream.spark.task;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.read.FileScan;
import io.pqstream.read.FooterAnswers;
import io.pqstream.read.GroupSummary;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.filter.Condition;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.write.StoredFile;
import io.pqstream.write.StoredGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Divides the reading of each split into passes, by the scan's goal. A task has one. */
final class FilePasses {

  /** The passes over one split. Each is closed before the next is asked for. */
  @FunctionalInterface
  interface Passes {
    @Nullable FileBatches next() throws IOException;
  }

  private final ReadSpec spec;
  private final RequiredColumns required;
  private final ReadContext context;
  private final @Nullable CopyPasses copies;
  private @Nullable BestKeys best;

  FilePasses(ReadSpec spec, RequiredColumns required, ReadContext context) {
    this.spec = spec;
    this.required = required;
    this.context = context;
    CopyHint copy = spec.hints().copy();
    // The rest of a corrupt file can be skipped only if all columns have stopped at the same row.
    this.copies =
        copy == null || spec.options().ignoreCorruptFiles() || spec.options().ignoreMissingFiles()
            ? null
            : new CopyPasses(copy, spec.named(), required, context);
  }

  /** Throws if the file cannot be streamed, here or when the first pass is asked for. */
  Passes of(FileSource file, StoredFile stored, ByteRange split, FileOverlay overlay) {
    Footer footer = stored.footer();
    ScanRequest request = overlay.narrow(spec.request(footer, required).withSplit(split), footer);
    ScanGoal goal = spec.goal();
    if (copies != null && goal == null && overlay.equals(FileOverlay.NONE)) {
      return copies.of(
          file, stored, request, groupsIn(split, footer), rest -> () -> scan(file, footer, rest));
    }
    if (goal == null || overlay.hidesRows()) {
      return inTurn(
          goal != null && goal.kind() == ScanGoal.Kind.TOP_BOUND
              ? List.of()
              : List.of(() -> scan(file, footer, request)));
    }
    return switch (goal.kind()) {
      case LIMIT -> inTurn(List.of(() -> scan(file, footer, request.withLimit(goal.rows()))));
      case TOP -> bestFirst(goal, file, footer, request);
      case AGGREGATE, TOP_BOUND -> summarizing(goal, file, footer, request);
    };
  }

  FileBatches standIns(List<GroupSummary> summaries) {
    return new StandIns(summaries, spec.layout().fileSchema(), context.counters());
  }

  private Passes summarizing(ScanGoal goal, FileSource file, Footer footer, ScanRequest request) {
    FooterAnswers answers = new FooterAnswers(context.bind(request, footer));
    GroupSummary.Source source = goal.summaries(answers, spec.named());
    List<GroupSummary> summaries = new ArrayList<>();
    BitSet unknown = new BitSet();
    for (int group : groupsIn(request.split(), footer)) {
      GroupSummary summary = source.of(footer, group);
      if (summary == null) {
        unknown.set(group);
      } else if (request.split().holdsMiddleOf(footer.extent(group))) {
        summaries.add(summary);
      }
    }
    Passes known = () -> standIns(summaries);
    Passes rest =
        () -> scan(file, footer, request.withSelection(RowSelection.ofGroups(unknown::get)));
    return inTurn(unknown.isEmpty() ? List.of(known) : List.of(rest, known));
  }

  /** Each pass takes twice the row groups of the last, under the threshold that those have set. */
  private Passes bestFirst(ScanGoal goal, FileSource file, Footer footer, ScanRequest request) {
    FooterAnswers answers = new FooterAnswers(context.bind(request, footer));
    int key = spec.named().fieldIndex(goal.key());
    BestKeys keys = best == null ? new BestKeys(goal, spec.named().apply(key).dataType()) : best;
    best = keys;
    List<Integer> groups =
        answers.byPromise(
            footer, groupsIn(request.split(), footer), key, goal.descends(), goal.nullsFirst());
    List<Passes> passes = new ArrayList<>();
    for (int done = 0; done < groups.size(); done = 2 * done + 1) {
      Set<Integer> chosen = Set.copyOf(groups.subList(done, Math.min(groups.size(), 2 * done + 1)));
      passes.add(
          () -> {
            // Under a limit, even one that cannot be reached, no row comes that fails the filters.
            ScanRequest pass =
                request
                    .withCondition(Condition.all(List.of(request.condition(), keys.threshold(key))))
                    .withSelection(RowSelection.ofGroups(chosen::contains))
                    .withLimit(footer.firstRow(footer.rowGroupCount()));
            FileScan scan = FileScan.open(context, file, footer, pass);
            return new ScanBatches(
                scan, required.views(scan), key, answers.filtersExactly() ? keys : null, null);
          });
    }
    return inTurn(passes);
  }

  private static List<Integer> groupsIn(ByteRange split, Footer footer) {
    return IntStream.range(0, footer.rowGroupCount())
        .filter(group -> footer.rowCount(group) > 0 && split.overlaps(footer.extent(group)))
        .boxed()
        .toList();
  }

  private static Passes inTurn(List<Passes> passes) {
    Iterator<Passes> left = passes.iterator();
    return () -> left.hasNext() ? left.next().next() : null;
  }

  private FileBatches scan(FileSource file, Footer footer, ScanRequest request) throws IOException {
    FileScan scan = FileScan.open(context, file, footer, request);
    return new ScanBatches(scan, required.views(scan), 0, null, null);
  }

  /** Shows the column {@code key} of each batch to {@code best}. */
  record ScanBatches(
      FileScan scan,
      List<Supplier<ColumnVector>> views,
      int key,
      @Nullable BestKeys best,
      @Nullable StoredGroup stored)
      implements FileBatches {
    @Override
    public long[] rowIndexes() {
      return scan.rowIndexes().values();
    }

    @Override
    public boolean next() throws IOException {
      boolean more = scan.next();
      if (more && best != null) {
        best.add(column(key), rowCount());
      }
      return more;
    }

    @Override
    public int rowCount() {
      return scan.rowCount();
    }

    @Override
    public ColumnVector column(int ordinal) {
      return views.get(ordinal).get();
    }

    @Override
    public void close() throws IOException {
      scan.close();
    }
  }
}
