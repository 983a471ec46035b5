package io.pqstream.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.spark.sql.SparkSession;

/** The application in a {@link SparkJvm}: it runs jobs from its standard input until that ends. */
public final class JobRunner {
  private JobRunner() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    SparkSession root = SparkSession.builder().getOrCreate();
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
      replies.println(run(job, root.newSession()));
      replies.flush();
    }
    root.stop();
    System.exit(0);
  }

  private static String run(String job, SparkSession session) throws IOException {
    try {
      SparkSession.setActiveSession(session);
      Object value = ((SparkJvm.Query<?>) Wire.decode(job)).call(session);
      return Wire.encode(new Wire.Reply(value, null));
    } catch (Exception | AssertionError | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return Wire.encode(new Wire.Reply(null, trace.toString()));
    }
  }
}
