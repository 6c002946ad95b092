package io.sparktensor.internal.tfrecord;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Takes payloads through the sinks and readers under test. */
final class Payloads {
  private Payloads() {}

  /** Our gzip, with a new member after every {@code memberBytes}. */
  static byte[] markedGzip(List<byte[]> payloads, int memberBytes, Integer level) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (RecordSink sink = new GzipSink(out, level, memberBytes)) {
      for (byte[] payload : payloads) {
        byte[] frame = Frames.of(payload);
        sink.write(frame, frame.length);
      }
      sink.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  /** The payloads in hex, which compares by content. */
  static List<String> drain(RecordReader reader, boolean lenient) {
    List<String> payloads = new ArrayList<>();
    try (reader) {
      while (true) {
        try {
          if (!reader.next()) {
            return payloads;
          }
          payloads.add(HexFormat.of().formatHex(reader.buffer(), reader.start(), reader.end()));
        } catch (DamagedFileException e) {
          if (!lenient) {
            throw e;
          }
          reader.skipDamage();
        }
      }
    }
  }

  static List<String> hex(List<byte[]> payloads) {
    return payloads.stream().map(HexFormat.of()::formatHex).toList();
  }
}
