package io.sparktensor.examples.input;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Opens files as Spark's text readers do: decompressed if the name says so. */
final class TextFiles {
  private static final CompressionCodecFactory CODECS =
      new CompressionCodecFactory(new Configuration(/* loadDefaults= */ false));

  private TextFiles() {}

  static InputStream bytes(Path file) throws IOException {
    CompressionCodec codec = CODECS.getCodec(new org.apache.hadoop.fs.Path(file.toUri()));
    InputStream in = Files.newInputStream(file);
    return codec == null ? in : codec.createInputStream(in);
  }

  /** Any of these marks overrules the charset. Bytes that are not text are an error. */
  static BufferedReader read(Path file, Charset charset, ByteOrderMark... marks)
      throws IOException {
    BOMInputStream in =
        BOMInputStream.builder().setInputStream(bytes(file)).setByteOrderMarks(marks).get();
    Charset actual = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : charset;
    return new BufferedReader(new InputStreamReader(in, actual.newDecoder()));
  }
}
