package io.pqstream.iceberg.fetch;

import io.pqstream.spark.large.Fetchable;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the scans of Iceberg tables in a plan, and learns from a manifest how large their values
 * are.
 */
public final class FetchableTables implements Fetchable.Finder {
  private static final Logger LOG = LoggerFactory.getLogger(FetchableTables.class);

  private static final int SAMPLED_FILES = 20;
  private static final int MOST_REMEMBERED = 256;

  private final BooleanSupplier isServed;

  /** The stored bytes for each row of each leaf, by table and snapshot. */
  private final Map<String, Map<Integer, Long>> known = new LinkedHashMap<>();

  public FetchableTables(BooleanSupplier isServed) {
    this.isServed = isServed;
  }

  /**
   * The keys of an encrypted table's files are in its manifests, where a reference cannot reach.
   */
  @Override
  public @Nullable Fetchable find(LogicalPlan node) {
    if (node instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable named
        && named.table() instanceof BaseTable table
        && table.encryption() instanceof PlaintextEncryptionManager
        && table.currentSnapshot() != null
        && isServed.getAsBoolean()) {
      return new FetchableTable(table, named.schema(), sizes(table));
    }
    return null;
  }

  private synchronized Map<Integer, Long> sizes(Table table) {
    if (known.size() > MOST_REMEMBERED) {
      known.remove(known.keySet().iterator().next());
    }
    Snapshot snapshot = table.currentSnapshot();
    return known.computeIfAbsent(
        table.location() + "@" + snapshot.snapshotId(), key -> survey(table, snapshot));
  }

  private static Map<Integer, Long> survey(Table table, Snapshot snapshot) {
    Map<Integer, Long> bytes = new HashMap<>();
    try {
      Optional<ManifestFile> fullest =
          snapshot.dataManifests(table.io()).stream()
              .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
              .max(Comparator.comparingLong(ManifestFile::length));
      if (fullest.isEmpty()) {
        return bytes;
      }
      long rows = 0;
      try (CloseableIterable<DataFile> files =
          ManifestFiles.read(fullest.get(), table.io(), table.specs())) {
        Iterator<DataFile> sample = files.iterator();
        for (int seen = 0; seen < SAMPLED_FILES && sample.hasNext(); seen++) {
          DataFile file = sample.next();
          if (file.format() != FileFormat.PARQUET) {
            return Map.of();
          }
          if (file.columnSizes() != null) {
            file.columnSizes().forEach((id, size) -> bytes.merge(id, size, Long::sum));
            rows += file.recordCount();
          }
        }
      }
      long sampledRows = Math.max(1, rows);
      bytes.replaceAll((id, size) -> size / sampledRows);
      return bytes;
    } catch (IOException | RuntimeException e) {
      // A catalog that plans scans itself may give no right to read the manifests.
      LOG.debug("Planning {} without the sizes of its columns", table.name(), e);
      return Map.of();
    }
  }
}
