package io.pqstream.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.pqstream.diagnose.FileReport;
import io.pqstream.diagnose.ReportTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Row;

/** Prints the rows of {@link ReportTable} as one JSON array, with an object on each line. */
final class JsonReportPrinter implements ReportPrinter {
  /** Terminals obey some characters beyond ASCII too. */
  private final ObjectWriter json =
      new JsonMapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private final PrintWriter out;
  private boolean started;

  JsonReportPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void print(FileReport report) throws IOException {
    for (Row row : ReportTable.rows(report)) {
      Map<String, Object> object = new LinkedHashMap<>();
      for (String field : ReportTable.SCHEMA.fieldNames()) {
        object.put(field, row.get(object.size()));
      }
      out.println(started ? "," : "[");
      out.print("  " + json.writeValueAsString(object).replace("\u007f", "\\u007F"));
      started = true;
    }
  }

  @Override
  public void finish() {
    out.println();
    out.println("]");
  }
}
