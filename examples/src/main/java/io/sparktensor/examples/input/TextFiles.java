package io.sparktensor.examples.input;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Opens files as Spark's text readers do: decompressed if the name says so. */
final class TextFiles {
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final CompressionCodecFactory CODECS =
      new CompressionCodecFactory(new Configuration(/* loadDefaults= */ false));

  private TextFiles() {}

  static InputStream bytes(Path file) throws IOException {
    CompressionCodec codec = CODECS.getCodec(new org.apache.hadoop.fs.Path(file.toUri()));
    InputStream in = Files.newInputStream(file);
    return new BufferedInputStream(codec == null ? in : codec.createInputStream(in));
  }

  /** Skips a byte-order mark. Bytes that the charset doesn't define are an error. */
  static BufferedReader read(Path file, Charset charset) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(bytes(file), charset.newDecoder()));
    try {
      in.mark(1);
      if (in.read() != BYTE_ORDER_MARK) {
        in.reset();
      }
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }
}
