package io.pqstream.cli;

import io.pqstream.diagnose.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Text in aligned columns. Cells may come from a file: control codes in them are escaped. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final IntPredicate alignsRight;

  Table(IntPredicate alignsRight) {
    this.alignsRight = alignsRight;
  }

  /** Adds a row, which has as many cells as every other. */
  void add(String... cells) {
    rows.add(List.of(cells).stream().map(Text::printable).toList());
  }

  void print(PrintWriter out, String indent) {
    int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], width(row.get(column)));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - width(cell));
        line.append(alignsRight.test(column) ? padding + cell : cell + padding).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
