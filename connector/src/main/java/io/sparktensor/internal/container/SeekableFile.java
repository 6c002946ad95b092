package io.sparktensor.internal.container;

import org.jspecify.annotations.Nullable;

/** An open file, as it is stored. */
public interface SeekableFile extends ByteSource {
  /** The name to show in errors. */
  String name();

  long length();

  void seek(long position);

  /** The decompressed content, if the file's suffix names a codec; otherwise null. */
  default @Nullable ByteSource decompressBySuffix() {
    return null;
  }
}
