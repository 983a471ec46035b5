package io.pqstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An SVG of horizontal bars, drawn from the cells of a table. Each group has its own scale. */
public final class BarChart {
  /** A bar as long as the number with which {@code cell} starts, such as {@code 1,024 MiB}. */
  public record Bar(String label, String cell) {
    double value() {
      Matcher number = NUMBER.matcher(cell);
      return number.lookingAt() ? Double.parseDouble(number.group().replace(",", "")) : 0;
    }
  }

  private static final Pattern NUMBER = Pattern.compile("[0-9][0-9,.]*");
  private static final int WIDTH = 720;
  private static final int MARGIN = 16;
  private static final int BARS_LEFT = 150;
  private static final int LONGEST_BAR = 460;
  private static final int LINE = 22;

  private final String title;
  private final List<String> elements = new ArrayList<>();

  /** The baseline of the last line of text. */
  private int bottom = MARGIN + 12;

  public BarChart(String title) {
    this.title = title;
    text(MARGIN, "font-size=\"15\" font-weight=\"600\"", title);
  }

  public BarChart group(String heading, List<Bar> bars) {
    bottom += LINE + 8;
    text(MARGIN, "font-weight=\"600\"", heading);
    double largest = bars.stream().mapToDouble(Bar::value).max().orElse(0);
    for (Bar bar : bars) {
      bottom += LINE;
      int length = largest == 0 ? 0 : (int) Math.ceil(LONGEST_BAR * bar.value() / largest);
      String color = bar.label().startsWith("pqstream") ? "#0969da" : "#8c959f";
      text(BARS_LEFT - 8, "text-anchor=\"end\"", bar.label());
      add(
          "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" rx=\"2\" fill=\"%s\"/>",
          BARS_LEFT, bottom - 13, length, color);
      text(BARS_LEFT + length + 8, "text-anchor=\"start\"", bar.cell());
    }
    return this;
  }

  /** Writes the chart beside docs/performance.md. */
  public void publish(String file) throws IOException {
    // The background is its own, so that the text stays legible on a dark page.
    String svg =
        String.format(
            Locale.ROOT,
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
            role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">
            <title>%3$s</title>
            <rect width="100%%" height="100%%" rx="6" fill="#ffffff"/>
            %4$s
            </svg>
            """,
            WIDTH,
            bottom + MARGIN,
            escape(title),
            String.join("\n", elements));
    Files.writeString(ResultTable.output(file), svg);
  }

  private void text(int x, String attributes, String content) {
    add("<text x=\"%d\" y=\"%d\" %s>%s</text>", x, bottom, attributes, escape(content));
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
  private void add(String template, Object... values) {
    elements.add(String.format(Locale.ROOT, template, values));
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("`", "");
  }
}
