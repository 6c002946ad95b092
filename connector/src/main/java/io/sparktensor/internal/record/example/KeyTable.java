package io.sparktensor.internal.record.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.protobuf.LittleEndian;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/**
 * Maps a key's bytes to a slot. A key is decoded and resolved once; after that it costs a hash of
 * its bytes, whether it is wanted or not.
 */
final class KeyTable {
  /** Keys beyond these limits are resolved each time, so a hostile file cannot fill the heap. */
  private static final int MAX_KEYS = 1 << 16;

  private static final int MAX_KEY_BYTES = 16 << 20;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  /** Up to this length, a key and its length fit in its fingerprint, which is then the key. */
  private static final int SHORT_KEY = Long.BYTES - 1;

  private final ToIntFunction<String> resolver;
  private long[] fingerprints = new long[256];
  private int[] slots = new int[256];
  private byte[][] keys = new byte[256][];
  private int size;
  private long keyBytes;

  KeyTable(ToIntFunction<String> resolver) {
    this.resolver = resolver;
  }

  int slotOf(byte[] bytes, int start, int end) {
    long fingerprint = fingerprint(bytes, start, end - start);
    int mask = fingerprints.length - 1;
    for (int i = home(fingerprint) & mask; fingerprints[i] != 0; i = (i + 1) & mask) {
      if (fingerprints[i] == fingerprint
          && (end - start <= SHORT_KEY
              || Arrays.equals(keys[i], 0, keys[i].length, bytes, start, end))) {
        return slots[i];
      }
    }
    return learn(fingerprint, Arrays.copyOfRange(bytes, start, end));
  }

  /** Never 0. The low byte is a short key's length plus one, or 255 for any longer key. */
  private static long fingerprint(byte[] bytes, int start, int length) {
    if (length <= SHORT_KEY) {
      return (head(bytes, start, length) << 8) | (length + 1);
    }
    long hash = length;
    int lastWord = start + length - Long.BYTES;
    for (int at = start; at < lastWord; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ LittleEndian.getLong(bytes, at)) * MIXER, 32);
    }
    return Long.rotateLeft((hash ^ LittleEndian.getLong(bytes, lastWord)) * MIXER, 32) | 0xff;
  }

  private static long head(byte[] bytes, int start, int length) {
    if (start <= bytes.length - Long.BYTES) {
      return LittleEndian.lowBytes(LittleEndian.getLong(bytes, start), length);
    }
    long word = 0;
    for (int i = length - 1; i >= 0; i--) {
      word = word << 8 | (bytes[start + i] & 0xff);
    }
    return word;
  }

  private static int home(long fingerprint) {
    return (int) (((fingerprint ^ (fingerprint >>> 29)) * MIXER) >>> 40);
  }

  private int learn(long fingerprint, byte[] key) {
    int slot;
    try {
      slot = resolver.applyAsInt(UTF_8.newDecoder().decode(ByteBuffer.wrap(key)).toString());
    } catch (CharacterCodingException e) {
      throw Tags.notAnExample("a key is not UTF-8");
    }
    if (size < MAX_KEYS && keyBytes + key.length <= MAX_KEY_BYTES) {
      size++;
      keyBytes += key.length;
      if (4 * size > fingerprints.length) {
        grow();
      }
      put(fingerprint, key, slot);
    }
    return slot;
  }

  private void put(long fingerprint, byte[] key, int slot) {
    int mask = fingerprints.length - 1;
    int i = home(fingerprint) & mask;
    while (fingerprints[i] != 0) {
      i = (i + 1) & mask;
    }
    fingerprints[i] = fingerprint;
    keys[i] = key;
    slots[i] = slot;
  }

  private void grow() {
    long[] oldFingerprints = fingerprints;
    byte[][] oldKeys = keys;
    int[] oldSlots = slots;
    fingerprints = new long[2 * oldSlots.length];
    keys = new byte[2 * oldSlots.length][];
    slots = new int[2 * oldSlots.length];
    for (int i = 0; i < oldSlots.length; i++) {
      if (oldFingerprints[i] != 0) {
        put(oldFingerprints[i], oldKeys[i], oldSlots[i]);
      }
    }
  }
}
