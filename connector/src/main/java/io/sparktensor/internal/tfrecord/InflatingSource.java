package io.sparktensor.internal.tfrecord;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** Decodes deflate streams that follow one another; a subclass reads what is around each. */
abstract class InflatingSource implements ByteSource {
  /** The compressed bytes. */
  final Window stored;

  private final Inflater inflater;
  private boolean insideStream;
  private boolean ended;
  private @Nullable DamagedStreamException damage;

  InflatingSource(Window stored, boolean rawDeflate) {
    this.stored = stored;
    this.inflater = new Inflater(rawDeflate);
  }

  /** Reads up to the next deflate stream, or returns false if there is none. */
  abstract boolean beginStream();

  /** Sees each run of decoded bytes. */
  void decoded(byte[] bytes, int at, int length) {}

  /** Reads what follows a stream that decoded to {@code length} bytes. */
  void endStream(long length) {}

  @Override
  public final int read(byte[] into, int at, int length) {
    int count = 0;
    while (count == 0 && damage == null && !ended) {
      try {
        count = step(into, at, length);
      } catch (DamagedStreamException e) {
        damage = e;
      }
    }
    if (count > 0) {
      decoded(into, at, count);
      return count;
    }
    if (damage != null) {
      throw damage;
    }
    return -1;
  }

  private int step(byte[] into, int at, int length) {
    if (!insideStream) {
      inflater.reset();
      insideStream = beginStream();
      ended = !insideStream;
      return 0;
    }
    if (inflater.finished()) {
      insideStream = false;
      endStream(inflater.getBytesWritten());
      return 0;
    }
    boolean hasInput = stored.fill(1);
    inflater.setInput(stored.bytes(), stored.start(), stored.available());
    long before = inflater.getBytesWritten();
    try {
      int count = inflater.inflate(into, at, length);
      stored.skip(stored.available() - inflater.getRemaining());
      if (inflater.needsDictionary()) {
        throw new DataFormatException("it needs a dictionary");
      }
      if (count == 0 && !hasInput && !inflater.finished()) {
        throw cutShort();
      }
      return count;
    } catch (DataFormatException e) {
      // What was decoded before the damage is still delivered; the next read fails.
      damage =
          new DamagedStreamException("the compressed stream is damaged (" + e.getMessage() + ")");
      return (int) (inflater.getBytesWritten() - before);
    }
  }

  /** Forgets the damage, once {@link #stored} has been moved to the start of another stream. */
  final void resume() {
    damage = null;
    insideStream = false;
  }

  static DamagedStreamException cutShort() {
    return new DamagedStreamException("the compressed stream is cut short");
  }

  @Override
  public final void close() {
    inflater.end();
  }
}
