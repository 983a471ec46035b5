package io.pqstream.spark.v1;

import io.pqstream.spark.task.FileOverlay;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** The log from which a table lists the files of a V1 scan, as the tasks see it. */
@FunctionalInterface
public interface TableLog extends Serializable {
  FileOverlay overlay(PartitionedFile file, Configuration hadoop);
}
