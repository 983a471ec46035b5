package io.pqstream.spark.shim;

import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of Spark beyond its public API that pqstream uses. A fork may have changed any of them,
 * so each is probed once. Code that has another way asks {@link #isLinked}, and code that has none
 * calls {@link #require}.
 */
public enum SparkInternal {
  /** Listing, partition discovery and partition pruning. Without: a {@code binaryFile} read. */
  FILE_INDEX(
      "sql.execution.datasources.LogicalRelation#relation()",
      "sql.execution.datasources.HadoopFsRelation#location()",
      "sql.execution.datasources.FileIndex#listFiles(Seq,Seq)",
      "sql.execution.datasources.PartitionDirectory#files()",
      "sql.execution.datasources.PartitionDirectory#values()",
      "sql.execution.datasources.FileStatusWithMetadata#fileStatus()"),
  /** Partition pruning by any expression. Without: by comparisons only. */
  CATALYST_FILTERS(
      "sql.execution.datasources.v2.FileScanBuilder#<init>(SparkSession,PartitioningAwareFileIndex,StructType)",
      "sql.execution.datasources.DataSourceUtils#getPartitionFiltersAndDataFilters(StructType,Seq)",
      "sql.execution.datasources.DataSourceStrategy$#translateFilter(Expression,boolean)"),
  /** The session's Hadoop configuration. Without: the context's, with the session's settings. */
  SESSION_STATE("sql.internal.SessionState#newHadoopConfWithOptions(Map)"),
  /** Reserving the budget. Without: the budget holds, but Spark does not know of it. */
  TASK_MEMORY(
      "TaskContext#taskMemoryManager()",
      "memory.MemoryConsumer#acquireMemory(long)",
      "memory.MemoryManager#maxOnHeapStorageMemory()",
      "memory.MemoryManager#onHeapStorageMemoryUsed()",
      "memory.MemoryManager#onHeapExecutionMemoryUsed()"),
  /** Spilling to Spark's local directories. Without: to the JVM's temporary directory. */
  LOCAL_DIRECTORIES(
      "storage.BlockManager#diskBlockManager()", "storage.DiskBlockManager#createTempLocalBlock()"),

  /**
   * Tasks' questions to the driver. Without: a file that was touched since its listing is refused.
   */
  DRIVER_MESSAGES(
      "SparkEnv#rpcEnv()",
      "rpc.RpcEnv#setupEndpoint(String,RpcEndpoint)",
      "rpc.RpcEnv#setupEndpointRef(RpcAddress,String)",
      "rpc.RpcEndpoint#receiveAndReply(RpcCallContext)",
      "rpc.RpcEndpointRef#askSync(Object,ClassTag)"),
  /** Choosing the writer of another library's job. Without: Delta writes with parquet-java. */
  WRITE_TASKS(
      "SparkContext#dagScheduler()",
      "scheduler.DAGScheduler#closureSerializer",
      "sql.execution.datasources.WriteJobDescription#outputWriterFactory()",
      "sql.execution.datasources.WriteJobDescription#serializableHadoopConf()",
      "sql.execution.datasources.WriteJobDescription#dataColumns()"),
  /** The value of {@code input_file_name()}. Without: it is empty. */
  INPUT_FILE_NAME(
      "rdd.InputFileBlockHolder#set(String,long,long)", "rdd.InputFileBlockHolder#unset()"),
  /** Spark's own reader. Without: a file that needs the fallback is refused. */
  PARQUET_READER(
      "sql.execution.datasources.v2.parquet.ParquetPartitionReaderFactory#<init>(SQLConf,Broadcast,StructType,StructType,StructType,Filter[],Option,ParquetOptions)",
      "sql.execution.datasources.PartitionedFile#<init>(InternalRow,SparkPath,long,long,String[],long,long,Map)",
      "sql.internal.SQLConf$#getConfigEntries()"),
  /** Spark's write settings and Parquet schema. Without: writes are refused. */
  PARQUET_WRITER(
      "sql.execution.datasources.parquet.ParquetUtils#prepareWrite(SQLConf,Job,StructType,ParquetOptions)",
      "sql.execution.datasources.parquet.ParquetWriteSupport#init(Configuration)",
      "sql.catalyst.util.RebaseDateTime#rebaseGregorianToJulianMicros(String,long)"),
  /** SQL paths, catalog tables and streams. Without: they are refused. */
  FILE_FORMAT(
      "sql.execution.datasources.parquet.ParquetFileFormat#buildReaderWithPartitionValues(SparkSession,StructType,StructType,StructType,Seq,Map,Configuration)",
      "sql.execution.datasources.PartitionedFile#toPath()",
      "sql.execution.datasources.PartitionedFile#fileSize()",
      "sql.execution.datasources.PartitionedFile#modificationTime()"),
  /** Ending Python's batches by their bytes. Without: they end where Spark ends them. */
  PYTHON_BATCHES(
      "sql.SparkSessionExtensions#injectColumnar(Function1)",
      "sql.execution.python.EvalPythonExec#udfs()",
      "sql.internal.SQLConf#withExistingConf(SQLConf,Function0)"),
  /** Shortening the values of a {@code show()}. Without: the driver gets their whole texts. */
  SHOWN_VALUES(
      "sql.catalyst.expressions.ToPrettyString#child()",
      "sql.catalyst.expressions.objects.Invoke#targetObject()"),
  /** Iterating over a result in pieces. Without: a task and the driver hold a whole partition. */
  LOCAL_ITERATORS(
      "SparkContext#dagScheduler()",
      "scheduler.DAGScheduler#closureSerializer",
      "rdd.MapPartitionsRDD#f",
      "rdd.RDD#firstParent(ClassTag)",
      "util.io.ChunkedByteBuffer#<init>()",
      "util.io.ChunkedByteBuffer#toInputStream(boolean)",
      "input.PortableDataStream#<init>(CombineFileSplit,TaskAttemptContext,Integer)"),

  /** Caching large batches in pieces. Without: they are cached whole. */
  CACHE_FORMAT(
      "sql.execution.columnar.DefaultCachedBatch#<init>(int,byte[][],InternalRow)",
      "sql.execution.columnar.DefaultCachedBatchSerializer#<init>()",
      "sql.execution.columnar.DefaultCachedBatchSerializer#buildFilter(Seq,Seq)",
      "sql.execution.columnar.DefaultCachedBatchSerializer#convertInternalRowToCachedBatch(RDD,Seq,StorageLevel,SQLConf)",
      "sql.execution.columnar.DefaultCachedBatchSerializer#convertCachedBatchToInternalRow(RDD,Seq,Seq,SQLConf)",
      "sql.execution.columnar.DefaultCachedBatchSerializer#convertCachedBatchToColumnarBatch(RDD,Seq,Seq,SQLConf)"),
  /** Julian dates and timestamps. Without: a file that has one is refused. */
  CALENDARS(
      "sql.catalyst.util.RebaseDateTime#rebaseJulianToGregorianDays(int)",
      "sql.catalyst.util.RebaseDateTime#rebaseJulianToGregorianMicros(String,long)",
      "sql.execution.datasources.DataSourceUtils#newRebaseExceptionInRead(String)",
      "sql.catalyst.util.DateTimeUtils#getZoneId(String)"),
  /** Columns added with a default. Without: a file that lacks such a column is refused. */
  DEFAULT_VALUES("sql.catalyst.util.ResolveDefaultColumns#getExistenceDefaultValues(StructType)"),
  /** Spark's own errors about schemas. Without: plain errors that say the same. */
  SCHEMA_ERRORS(
      "sql.errors.QueryExecutionErrors#failedMergingSchemaError(StructType,StructType,SparkException)",
      "sql.errors.QueryExecutionErrors#foundDuplicateFieldInCaseInsensitiveModeError(String,String)",
      "sql.errors.QueryExecutionErrors#foundDuplicateFieldInFieldIdLookupModeError(int,String)",
      "sql.errors.QueryExecutionErrors#cannotCreateParquetConverterForTypeError(DecimalType,String)",
      "sql.errors.QueryExecutionErrors#cannotCreateParquetConverterForDecimalTypeError(DecimalType,String)",
      "sql.errors.QueryCompilationErrors#illegalParquetTypeError(String)",
      "sql.execution.datasources.SchemaColumnConvertNotSupportedException#<init>(String,String,String)"),
  /** Letting a write replace what its query has read by then. Without: such a write is refused. */
  EARLY_STAGES(
      "sql.execution.QueryExecution$#prepareExecutedPlan(SparkSession,LogicalPlan)",
      "sql.execution.columnar.CachedRDDBuilder#isCachedColumnBuffersLoaded()"),
  /** Late fetches and decoded sizes. Without: large values are planned as Spark plans them. */
  LARGE_VALUES(
      "sql.SparkSessionExtensions#injectPreCBORule(Function1)",
      "sql.catalyst.plans.logical.ExposesMetadataColumns#withMetadataColumns()",
      "sql.SparkSessionExtensions#injectQueryStageOptimizerRule(Function1)",
      "sql.catalyst.optimizer.ColumnPruning$#apply(LogicalPlan)",
      "sql.execution.datasources.V1Writes$#apply(LogicalPlan)",
      "sql.execution.datasources.v2.V2Writes$#apply(LogicalPlan)",
      "sql.catalyst.plans.logical.RebalancePartitions#optAdvisoryPartitionSize()",
      "sql.execution.UnsafeRowSerializer#<init>(int,SQLMetric)",
      "sql.execution.CoalescedPartitionSpec#<init>(int,int,Option)",
      "sql.execution.CoalescedMapperPartitionSpec#<init>(int,int,int)",
      "sql.execution.window.WindowGroupLimitExec#limit()",
      "sql.catalyst.expressions.objects.Invoke#functionName()",
      "sql.catalyst.plans.logical.Statistics#copy(BigInt,Option,AttributeMap,boolean)",
      "sql.catalyst.expressions.Alias#<init>(Expression,String,ExprId,Seq,Option,Seq)",
      "sql.catalyst.expressions.Cast#<init>(Expression,DataType,Option)",
      "sql.catalyst.expressions.GetStructField#<init>(Expression,int,Option)",
      "sql.execution.SparkPlan#withNewChildrenInternal(IndexedSeq)",
      "sql.execution.metric.SQLMetrics#createSizeMetric(SparkContext,String,long)"),
  /**
   * Answers from statistics, and bounds at run time. Without: scans read every row that may match.
   */
  PUSHDOWN(
      "sql.ExperimentalMethods#extraStrategies()",
      "sql.internal.SessionState#planner()",
      "sql.catalyst.planning.ExtractEquiJoinKeys$#unapply(Join)",
      "sql.catalyst.expressions.DynamicPruningSubquery#onlyInBroadcast()",
      "sql.catalyst.expressions.aggregate.Max#<init>(Expression)",
      "sql.catalyst.expressions.aggregate.AggregateFunction#toAggregateExpression()",
      "sql.execution.InSubqueryExec#values()",
      "sql.execution.FileSourceScanExec#relation()",
      "sql.execution.datasources.DataSourceStrategy$#translateFilter(Expression,boolean)"),
  /** Filters and partial aggregates on a scan's vectors. Without: Spark runs them on rows. */
  COMPUTE(
      "sql.execution.ColumnarToRowExec#<init>(SparkPlan)",
      "sql.execution.aggregate.BaseAggregateExec#requiredChildDistributionExpressions()",
      "sql.execution.aggregate.BaseAggregateExec#resultExpressions()",
      "sql.catalyst.expressions.aggregate.DeclarativeAggregate#mergeExpressions()",
      "sql.catalyst.expressions.codegen.UnsafeRowWriter#<init>(int)",
      "sql.catalyst.expressions.UnsafeProjection#initialize(int)"),
  /**
   * The session extension, and pruning at run time. Without: Spark reads {@code parquet} itself.
   */
  PLAN_REWRITING(
      "sql.ExperimentalMethods#extraOptimizations()",
      "sql.catalyst.plans.QueryPlan#transformDownWithSubqueries(PartialFunction)",
      "sql.catalyst.trees.TreeNode#makeCopy(Object[])",
      "sql.execution.datasources.HadoopFsRelation#copy(FileIndex,StructType,StructType,Option,FileFormat,Map,SparkSession)"),

  /** Listing and inserting into a DataFrame's files. Without: it keeps what {@code load} found. */
  FILE_TABLE(
      "sql.execution.datasources.v2.FileTable#fileIndex()",
      "sql.execution.datasources.v2.FileTable#fallbackFileFormat()",
      "sql.execution.datasources.PartitioningAwareFileIndex#leafFiles()",
      "org.objenesis.ObjenesisHelper#newInstance(Class)"),
  /** Refreshing a temporary view of a DataFrame read. Without: load the path again. */
  VIEW_REFRESH(
      "sql.{internal.CatalogImpl,classic.Catalog}#refreshTable(String)",
      "sql.catalyst.analysis.Analyzer#postHocResolutionRules"),
  /** The switch's writes of streams. Without: Spark writes them. */
  FILE_SINK(
      "sql.execution.streaming.{,sinks.}FileStreamSink#sparkSession",
      "sql.execution.streaming.{,sinks.}FileStreamSink#fileFormat",
      "sql.execution.streaming.{,sinks.}FileStreamSink#options",
      "sql.execution.streaming.{,sinks.}FileStreamSink#partitionColumnNames"),
  /** The switch's schemas of paths on Spark 3.5, and with Hive. Without: Spark infers them. */
  FORMAT_ALIASES("sql.execution.datasources.DataSource$#backwardCompatibilityMap"),

  /** Metrics on the node of a V1 scan. Without: they are only on the stage's page. */
  SCAN_METRICS(
      "sql.execution.FileSourceScanExec#scanMetrics",
      "sql.execution.FileSourceScanExec#requiredSchema()",
      "sql.internal.SessionState#columnarRules",
      "sql.execution.metric.SQLMetrics#createSizeMetric(SparkContext,String,long)"),

  /** The switch's writes and schemas. Without: Spark writes and infers {@code parquet} itself. */
  COMMAND_REWRITING(
      "sql.execution.datasources.InsertIntoHadoopFsRelationCommand#fileFormat()",
      "sql.execution.datasources.InsertIntoHadoopFsRelationCommand#dynamicPartitionOverwrite()",
      "sql.execution.command.CreateDataSourceTableCommand#table()",
      "sql.execution.datasources.CreateTempViewUsing#provider()",
      "sql.catalyst.streaming.WriteToStream#sink()",
      "sql.catalyst.analysis.Analyzer#postHocResolutionRules"),

  /** Passing a scan's columns to the writer. Without: they go as rows. */
  COPYING(
      "sql.execution.datasources.WriteFilesExec#child()",
      "sql.execution.datasources.FilePartition#files()",
      "sql.execution.WholeStageCodegenExec#isTooManyFields(SQLConf,DataType)",
      "sql.catalyst.expressions.Empty2Null#child()",
      "sql.catalyst.expressions.RowOrdering#create(Seq,Seq)",
      "sql.execution.command.DataWritingCommandExec#cmd()",
      "sql.execution.datasources.InsertIntoHadoopFsRelationCommand#bucketSpec()",
      "sql.execution.SparkPlan#withNewChildrenInternal(IndexedSeq)",
      "sql.execution.metric.SQLMetrics#createSizeMetric(SparkContext,String,long)",
      "sql.internal.SessionState#columnarRules"),

  /** The functions that SQL calls. Without: only Java and Python can make those calls. */
  TABLE_FUNCTIONS(
      "sql.SparkSessionExtensions#injectTableFunction(Tuple3)",
      "sql.internal.SessionState#tableFunctionRegistry()",
      "sql.catalyst.analysis.TableFunctionRegistry#createOrReplaceTempFunction(String,Function1,String)",
      "sql.catalyst.FunctionIdentifier#<init>(String)",
      "sql.catalyst.expressions.ExpressionInfo#<init>(String,String,String,String,String,String,String,String,String,String,String)",
      "sql.catalyst.expressions.NamedArgumentExpression#key()"),
  /** Replacing the format of a scan that is planned. Without: Delta reads its tables itself. */
  SCAN_REWRITING(
      "sql.SparkSessionExtensions#injectColumnar(Function1)",
      "sql.SparkSessionExtensions#injectQueryStagePrepRule(Function1)",
      "sql.internal.SessionState#columnarRules()",
      "sql.execution.FileSourceScanExec#relation()",
      "sql.execution.datasources.v2.DataSourceV2ScanExecBase#scan()",
      "sql.execution.datasources.PartitionedFile#otherConstantMetadataColumnValues()");

  /** A JVM system property: the names, separated by commas, of internals to treat as missing. */
  public static final String DISABLED = "pqstream.disabledInternals";

  private static final String DATABRICKS = "DATABRICKS_RUNTIME_VERSION";
  private static final Logger LOG = LoggerFactory.getLogger(SparkInternal.class);

  @SuppressWarnings("ImmutableEnumChecker") // It only remembers what the class path holds.
  private final Probe probe;

  @SuppressWarnings("ImmutableEnumChecker")
  private final AtomicBoolean reported = new AtomicBoolean();

  SparkInternal(String... members) {
    this.probe = new Probe(SparkInternal.class.getClassLoader(), "org.apache.spark.", members);
  }

  /** Returns the first member that this runtime lacks, or null if the internal links. */
  public @Nullable String missingMember() {
    String disabled = System.getProperty(DISABLED);
    return disabled != null
            && Arrays.asList(disabled.toUpperCase(Locale.ROOT).split("\\s*,\\s*")).contains(name())
        ? probe.firstMember() + " (disabled by " + DISABLED + ")"
        : probe.missingMember();
  }

  /** Tells whether the internal may be used, and warns the first time that it may not. */
  public boolean isLinked() {
    boolean linked = missingMember() == null;
    if (!linked && !reported.getAndSet(true)) {
      LOG.warn("{}. pqstream goes on without it.", describeLack());
    }
    return linked;
  }

  /** Throws an error that names the runtime and the member, unless the internal may be used. */
  public void require() {
    if (missingMember() != null) {
      throw new UnsupportedOperationException(describeLack() + ", which this operation needs.");
    }
  }

  /** Returns the name and version of the running Spark, for messages. */
  public static String runtime() {
    String databricks = System.getenv(DATABRICKS);
    return (databricks == null ? "" : "Databricks Runtime " + databricks + " with ")
        + "Spark "
        + org.apache.spark.package$.MODULE$.SPARK_VERSION();
  }

  public static boolean isDatabricks() {
    return System.getenv(DATABRICKS) != null;
  }

  private String describeLack() {
    return runtime()
        + " lacks the internal "
        + name()
        + " in the form that pqstream knows: "
        + missingMember();
  }
}
