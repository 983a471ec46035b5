package io.pqstream.spark.shim;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of Spark beyond its public API that pqstream uses. A fork may have changed any of them,
 * so each use goes through {@link #orElse}, which has another way, or {@link #require}, which says
 * what is missing.
 */
public enum SparkInternal {
  /** Listing, partition discovery and partition pruning. Without: a {@code binaryFile} read. */
  FILE_INDEX(
      "sql.execution.datasources.LogicalRelation#relation/0",
      "sql.execution.datasources.HadoopFsRelation#location/0",
      "sql.execution.datasources.FileIndex#listFiles/2",
      "sql.execution.datasources.PartitionDirectory#files/0",
      "sql.execution.datasources.FileStatusWithMetadata#fileStatus/0"),
  /** Partition pruning by any expression. Without: by comparisons only. */
  CATALYST_FILTERS(
      "sql.execution.datasources.v2.FileScanBuilder#<init>/3",
      "sql.execution.datasources.DataSourceUtils#getPartitionFiltersAndDataFilters/2",
      "sql.execution.datasources.DataSourceStrategy$#translateFilter/2"),
  /** The session's Hadoop configuration. Without: the context's, with the session's settings. */
  SESSION_STATE("sql.internal.SessionState#newHadoopConfWithOptions/1"),
  /** Reserving the budget. Without: the budget holds, but Spark does not know of it. */
  TASK_MEMORY(
      "TaskContext#taskMemoryManager/0",
      "memory.MemoryConsumer#acquireMemory/1",
      "memory.MemoryManager#maxOnHeapStorageMemory/0",
      "memory.MemoryManager#onHeapExecutionMemoryUsed/0"),
  /** Spilling to Spark's local directories. Without: to the JVM's temporary directory. */
  LOCAL_DIRECTORIES("storage.DiskBlockManager#createTempLocalBlock/0"),
  /** The value of {@code input_file_name()}. Without: it is empty. */
  INPUT_FILE_NAME("rdd.InputFileBlockHolder#set/3", "rdd.InputFileBlockHolder#unset/0"),
  /** Spark's own reader. Without: a file that needs the fallback is refused. */
  PARQUET_READER(
      "sql.execution.datasources.parquet.ParquetFileFormat#buildReaderWithPartitionValues/7",
      "sql.execution.datasources.PartitionedFile#<init>/8"),
  /** Spark's write settings and Parquet schema. Without: writes are refused. */
  PARQUET_WRITER(
      "sql.execution.datasources.parquet.ParquetUtils#prepareWrite/4",
      "sql.execution.datasources.parquet.ParquetWriteSupport#init/1",
      "sql.catalyst.util.RebaseDateTime#rebaseGregorianToJulianMicros/2"),
  /** SQL paths, catalog tables and streams. Without: they are refused. */
  FILE_FORMAT(
      "sql.execution.datasources.parquet.ParquetFileFormat#buildReaderWithPartitionValues/7",
      "sql.execution.datasources.PartitionedFile#toPath/0",
      "sql.execution.datasources.PartitionedFile#fileSize/0",
      "sql.execution.datasources.PartitionedFile#modificationTime/0"),
  /** Julian dates and timestamps. Without: a file that has one is refused. */
  CALENDARS(
      "sql.catalyst.util.RebaseDateTime#rebaseJulianToGregorianDays/1",
      "sql.catalyst.util.RebaseDateTime#rebaseJulianToGregorianMicros/2",
      "sql.execution.datasources.DataSourceUtils#newRebaseExceptionInRead/1",
      "sql.catalyst.util.DateTimeUtils#getZoneId/1"),
  /** Columns added with a default. Without: a file that lacks such a column is refused. */
  DEFAULT_VALUES("sql.catalyst.util.ResolveDefaultColumns#getExistenceDefaultValues/1"),
  /** Spark's own errors about schemas. Without: plain errors that say the same. */
  SCHEMA_ERRORS(
      "sql.errors.QueryExecutionErrors#failedMergingSchemaError/3",
      "sql.errors.QueryCompilationErrors#illegalParquetTypeError/1",
      "sql.execution.datasources.SchemaColumnConvertNotSupportedException#<init>/3"),
  /** Refusing to overwrite what a query reads. Without: such a query deletes its own input. */
  OVERWRITE_CHECK(
      "sql.ExperimentalMethods#extraOptimizations/0",
      "sql.execution.datasources.InsertIntoHadoopFsRelationCommand#dynamicPartitionOverwrite/0",
      "sql.execution.datasources.v2.DataSourceV2ScanRelation#scan/0",
      "sql.errors.QueryCompilationErrors#cannotOverwritePathBeingReadFromError/1"),

  /** The session extension. Without: Spark goes on reading {@code parquet} itself. */
  PLAN_REWRITING(
      "sql.catalyst.plans.QueryPlan#transformDownWithSubqueries/1",
      "sql.catalyst.trees.TreeNode#makeCopy/1",
      "sql.execution.datasources.HadoopFsRelation#copy/7");

  /** A JVM system property: the names, separated by commas, of internals to treat as missing. */
  public static final String DISABLED = "pqstream.disabledInternals";

  private static final Logger LOG = LoggerFactory.getLogger(SparkInternal.class);
  private static final Set<SparkInternal> REPORTED = ConcurrentHashMap.newKeySet();

  /** Each is {@code class#member/arity}, with the class under {@code org.apache.spark}. */
  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> members;

  SparkInternal(String... members) {
    this.members = List.of(members);
  }

  /** Returns the first member that this runtime lacks, or null if the internal links. */
  public @Nullable String missingMember() {
    return members.stream()
        .filter(member -> isDisabled() || !exists(member))
        .map(member -> "org.apache.spark." + member.substring(0, member.indexOf('/')))
        .findFirst()
        .orElse(null);
  }

  /** Returns what {@code use} does, or what {@code otherwise} does if it fails to link. */
  public <T extends @Nullable Object> T orElse(Supplier<T> use, Supplier<T> otherwise) {
    try {
      return attempt(use);
    } catch (LinkageError e) {
      reportOnce(e);
      return otherwise.get();
    }
  }

  /** Runs {@code use}, or nothing if it fails to link. */
  public void ifLinked(Runnable use) {
    try {
      attempt(returningTrue(use));
    } catch (LinkageError e) {
      reportOnce(e);
    }
  }

  /** Returns what {@code use} does, or throws an error that names the runtime and the member. */
  public <T extends @Nullable Object> T require(Supplier<T> use) {
    try {
      return attempt(use);
    } catch (LinkageError e) {
      throw new UnsupportedOperationException(describe(e) + ", which this operation needs.", e);
    }
  }

  /** Like {@link #require}, for a use that has no result. */
  public void requireToRun(Runnable use) {
    require(returningTrue(use));
  }

  /** Returns the name and version of the running Spark, for messages. */
  public static String runtime() {
    String databricks = System.getenv("DATABRICKS_RUNTIME_VERSION");
    return (databricks == null ? "" : "Databricks Runtime " + databricks + " with ")
        + "Spark "
        + org.apache.spark.package$.MODULE$.SPARK_VERSION();
  }

  private <T extends @Nullable Object> T attempt(Supplier<T> use) {
    if (isDisabled()) {
      throw new NoSuchMethodError(missingMember() + " (disabled by " + DISABLED + ")");
    }
    return use.get();
  }

  private static Supplier<Boolean> returningTrue(Runnable use) {
    return () -> {
      use.run();
      return true;
    };
  }

  private void reportOnce(LinkageError failure) {
    if (REPORTED.add(this)) {
      LOG.warn("{}. pqstream goes on without it.", describe(failure));
    }
  }

  private String describe(LinkageError failure) {
    return runtime()
        + " lacks the internal "
        + name()
        + " in the form that pqstream knows: "
        + Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private boolean isDisabled() {
    String names = System.getProperty(DISABLED);
    return names != null
        && Arrays.asList(names.toUpperCase(Locale.ROOT).split("\\s*,\\s*")).contains(name());
  }

  private static boolean exists(String member) {
    String[] parts = member.split("[#/]", -1);
    int arity = Integer.parseInt(parts[2]);
    try {
      Class<?> owner =
          Class.forName(
              "org.apache.spark." + parts[0], false, SparkInternal.class.getClassLoader());
      return parts[1].equals("<init>")
          ? Arrays.stream(owner.getConstructors()).anyMatch(c -> c.getParameterCount() == arity)
          : Arrays.stream(owner.getMethods())
              .anyMatch(m -> m.getName().equals(parts[1]) && m.getParameterCount() == arity);
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }
}
