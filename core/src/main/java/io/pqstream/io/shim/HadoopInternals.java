package io.pqstream.io.shim;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** What Hadoop keeps private, or keeps in modules that need not be on the class path. */
public final class HadoopInternals {
  private static final @Nullable Field VERIFY_CHECKSUM = checksumFlag("verifyChecksum");
  private static final @Nullable Field WRITE_CHECKSUM = checksumFlag("writeChecksum");

  private static final ClassValue<Optional<Constructor<?>>> S3A_STATUS =
      new ClassValue<>() {
        @Override
        protected Optional<Constructor<?>> computeValue(Class<?> fileSystem) {
          try {
            Class<?> text = String.class;
            return Optional.of(
                Class.forName(
                        "org.apache.hadoop.fs.s3a.S3AFileStatus", true, fileSystem.getClassLoader())
                    .getConstructor(
                        long.class, long.class, Path.class, long.class, text, text, text));
          } catch (ReflectiveOperationException e) {
            return Optional.empty();
          }
        }
      };

  private static final ClassValue<Optional<Method>> STATUS_CODE =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> failure) {
          return Arrays.stream(failure.getMethods())
              .filter(method -> method.getName().matches("getStatusCode|statusCode"))
              .filter(
                  method -> method.getParameterCount() == 0 && method.getReturnType() == int.class)
              .findAny();
        }
      };

  private HadoopInternals() {}

  /** Returns whether a file system checks {@code .crc} files. Hadoop 3.3 has only a setter. */
  public static boolean verifiesChecksums(ChecksumFileSystem fileSystem) {
    return isSet(VERIFY_CHECKSUM, fileSystem);
  }

  public static boolean writesChecksums(ChecksumFileSystem fileSystem) {
    return isSet(WRITE_CHECKSUM, fileSystem);
  }

  private static boolean isSet(@Nullable Field flag, ChecksumFileSystem fileSystem) {
    try {
      return flag == null || flag.getBoolean(fileSystem);
    } catch (IllegalAccessException e) {
      return true;
    }
  }

  /** Returns a status of S3A's own class, the only kind from which it takes an ETag, or null. */
  public static @Nullable FileStatus s3aStatus(
      FileSystem s3a, Path path, long length, long time, @Nullable String etag) {
    Constructor<?> constructor = S3A_STATUS.get(s3a.getClass()).orElse(null);
    try {
      return constructor == null
          ? null
          : (FileStatus) constructor.newInstance(length, time, path, 0L, null, etag, null);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Returns the HTTP status in an exception of the S3, Azure or Google client, or else -1. */
  public static int httpStatus(Throwable failure) {
    Method getter = STATUS_CODE.get(failure.getClass()).orElse(null);
    try {
      return getter == null ? -1 : (int) getter.invoke(failure);
    } catch (ReflectiveOperationException e) {
      return -1;
    }
  }

  private static @Nullable Field checksumFlag(String name) {
    try {
      Field field = ChecksumFileSystem.class.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException | RuntimeException e) {
      return null;
    }
  }
}
