package io.sparktensor.internal.container;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Writes the gzip of file format 1: a marked member for each block, and an empty one at the end.
 */
final class Format1 {
  private Format1() {}

  static byte[] gzip(List<byte[]> payloads, int memberBytes, int level) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    long before = 0;
    for (int i = 0; i < payloads.size(); i++) {
      member.writeBytes(Frames.of(payloads.get(i)));
      if (member.size() >= memberBytes || i == payloads.size() - 1) {
        addMember(file, member.toByteArray(), before, level);
        before += member.size();
        member.reset();
      }
    }
    addMember(file, new byte[0], before, level);
    return file.toByteArray();
  }

  private static void addMember(
      ByteArrayOutputStream file, byte[] content, long before, int level) {
    ByteBuffer mark = ByteBuffer.allocate(21).order(LITTLE_ENDIAN);
    mark.putLong(file.size()).putLong(before).put((byte) (content.length == 0 ? 1 : 0));
    mark.putInt(new Framing().checksum(mark.array(), 0, 17));
    file.writeBytes(HexFormat.of().parseHex("1f8b08040000000000ff190053541500"));
    file.writeBytes(mark.array());
    Deflater deflater = new Deflater(level, true);
    deflater.setInput(content);
    deflater.finish();
    for (byte[] chunk = new byte[4096]; !deflater.finished(); ) {
      file.write(chunk, 0, deflater.deflate(chunk));
    }
    deflater.end();
    CRC32 crc = new CRC32();
    crc.update(content);
    file.writeBytes(Wrapper.GZIP.trailer(crc.getValue(), content.length));
  }
}
