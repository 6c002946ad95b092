package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failure of the storage in mid-file is ignored, or not, just as by the JSON source. */
class StorageFailuresTest extends SourceTestBase {
  /** Throws what the path's last folder names, once a read passes 200 KB. */
  public static final class Failing extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("failing:///");
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus local = super.getFileStatus(path);
      return new FileStatus(local.getLen(), local.isDirectory(), 1, 1 << 27, 0, local.getPath());
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
      FSDataInputStream in = super.open(path, bufferSize);
      return new FSDataInputStream(
          new FSInputStream() {
            @Override
            public int read() throws IOException {
              return in.read();
            }

            @Override
            public int read(byte[] into, int at, int length) throws IOException {
              if (in.getPos() < 200_000) {
                return in.read(into, at, Math.min(length, 4096));
              }
              throw switch (path.getParent().getName()) {
                case "block" -> new BlockMissingException("file", "gone", 0);
                case "file" -> new FileNotFoundException("gone");
                default -> new IOException("gone");
              };
            }

            @Override
            public void seek(long position) throws IOException {
              in.seek(position);
            }

            @Override
            public long getPos() throws IOException {
              return in.getPos();
            }

            @Override
            public boolean seekToNewSource(long position) {
              return false;
            }

            @Override
            public void close() throws IOException {
              in.close();
            }
          });
    }
  }

  @ParameterizedTest
  @CsvSource({
    "block, ignoreCorruptFiles, false",
    "file, ignoreMissingFiles, true",
    "file, ignoreCorruptFiles, false",
    "other, ignoreCorruptFiles, true",
    "other, ignoreMissingFiles, false"
  })
  void asForJson(String failure, String setting, boolean ignored) {
    set("fs.failing.impl", Failing.class.getName());
    set("spark.sql.files." + setting, true);
    for (String format : List.of("json", "tfrecord")) {
      String folder = newFolder() + "/" + failure;
      spark.range(0, 50_000, 1, 1).write().format(format).option("embedSchema", false).save(folder);
      DataFrameReader reader = spark.read().format(format);
      Dataset<Row> typed =
          spark.read().format(format).schema("id BIGINT").load("failing:" + folder);
      if (ignored) {
        assertThat(typed.count()).as(format).isBetween(1000L, 49_000L);
        assertThat(reader.load("failing:" + folder).columns()).containsExactly("id");
      } else {
        assertThatThrownBy(typed::count).as(format).hasStackTraceContaining("gone");
        assertThatThrownBy(() -> reader.load("failing:" + folder).count())
            .hasStackTraceContaining("gone");
      }
    }
  }
}
