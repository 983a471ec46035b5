package com.hadoop.compression.lzo;

/** LZO under the class name by which parquet-java looks for it, since Spark ships without. */
public final class LzoCodec extends io.airlift.compress.lzo.LzoCodec {}
