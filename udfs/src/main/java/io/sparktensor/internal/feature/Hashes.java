package io.sparktensor.internal.feature;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;

/** TensorFlow's hash functions. Only this class uses Guava. */
final class Hashes {
  private static final HashFunction FARM_HASH = Hashing.farmHashFingerprint64();
  private static final long CAT_MULTIPLIER = 0xC6A4A7935BD1E995L;

  private Hashes() {}

  /** FarmHash's {@code Fingerprint64}. */
  static long fingerprint(byte[] bytes, int offset, int length) {
    return FARM_HASH.hashBytes(bytes, offset, length).asLong();
  }

  static long fingerprint(Token token) {
    return fingerprint(token.bytes(), token.offset(), token.length());
  }

  static long sipHash24(long key0, long key1, Token token) {
    return Hashing.sipHash24(key0, key1)
        .hashBytes(token.bytes(), token.offset(), token.length())
        .asLong();
  }

  /** {@code FingerprintCat64}, which makes one fingerprint of two. */
  static long concatenate(long first, long second) {
    long mixed = first ^ CAT_MULTIPLIER ^ (shiftMix(second * CAT_MULTIPLIER) * CAT_MULTIPLIER);
    return shiftMix(shiftMix(mixed * CAT_MULTIPLIER) * CAT_MULTIPLIER);
  }

  private static long shiftMix(long value) {
    return value ^ (value >>> 47);
  }
}
