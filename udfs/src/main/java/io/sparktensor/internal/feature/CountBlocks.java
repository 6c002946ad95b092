package io.sparktensor.internal.feature;

import java.nio.ByteBuffer;

/** Counted tokens on their way through a shuffle, many in one array: length, bytes and count. */
public final class CountBlocks {
  private static final int OVERHEAD = Integer.BYTES + Long.BYTES;

  private CountBlocks() {}

  /** Divides tokens among blocks by their hash. */
  public static byte[][] split(TokenCounts counts, int blocks) {
    TokenList tokens = counts.tokens();
    int[] blockOf = new int[counts.size()];
    int[] sizes = new int[blocks];
    for (int i = 0; i < blockOf.length; i++) {
      // The high bits, since a TokenIndex places tokens by the low ones.
      blockOf[i] = (int) (((tokens.fingerprint(i) >>> 32) * blocks) >>> 32);
      sizes[blockOf[i]] = Math.addExact(sizes[blockOf[i]], OVERHEAD + tokens.length(i));
    }
    byte[][] bytes = new byte[blocks][];
    ByteBuffer[] out = new ByteBuffer[blocks];
    for (int block = 0; block < blocks; block++) {
      bytes[block] = new byte[sizes[block]];
      out[block] = ByteBuffer.wrap(bytes[block]);
    }
    Token view = new Token(Token.Kind.STRING);
    for (int i = 0; i < blockOf.length; i++) {
      tokens.get(i, view);
      out[blockOf[i]]
          .putInt(view.length())
          .put(view.bytes(), view.offset(), view.length())
          .putLong(counts.count(i));
    }
    return bytes;
  }

  /** Adds the counts of a block to a counter. */
  public static void addTo(TokenCounter counter, byte[] block) {
    Token view = new Token(Token.Kind.STRING);
    for (ByteBuffer in = ByteBuffer.wrap(block); in.hasRemaining(); ) {
      int length = in.getInt();
      view.set(block, in.position(), length);
      counter.add(view, in.position(in.position() + length).getLong());
    }
  }
}
