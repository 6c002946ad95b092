package io.sparktensor.internal.container;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Makes and takes apart TFRecord bytes for tests, without the code under test. */
public final class Frames {
  private Frames() {}

  public static byte[] of(byte[]... payloads) {
    return of(List.of(payloads));
  }

  public static byte[] of(List<byte[]> payloads) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (byte[] payload : payloads) {
      out.writeBytes(header(payload.length));
      out.writeBytes(payload);
      out.writeBytes(checksum(payload));
    }
    return out.toByteArray();
  }

  /** A length, and its valid checksum. */
  public static byte[] header(long length) {
    byte[] bytes = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(length).array();
    return concat(bytes, checksum(bytes));
  }

  public static List<byte[]> payloads(byte[] file) {
    List<byte[]> payloads = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    while (in.hasRemaining()) {
      byte[] payload = new byte[(int) in.getLong()];
      in.getInt();
      in.get(payload).getInt();
      payloads.add(payload);
    }
    return payloads;
  }

  public static byte[] concat(byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  public static byte[] gzip(byte[] bytes) {
    return compress(bytes, true);
  }

  public static byte[] zlib(byte[] bytes) {
    return compress(bytes, false);
  }

  private static byte[] compress(byte[] bytes, boolean gzip) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream stream = gzip ? new GZIPOutputStream(out) : new DeflaterOutputStream(out)) {
      stream.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static byte[] checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    int value = (int) crc.getValue();
    int masked = ((value >>> 15) | (value << 17)) + 0xa282ead8;
    return ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(masked).array();
  }
}
