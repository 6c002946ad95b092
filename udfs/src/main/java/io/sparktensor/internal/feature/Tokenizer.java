package io.sparktensor.internal.feature;

import java.io.Serializable;
import java.util.Arrays;

/**
 * The first half of Keras's {@code TextVectorization}: {@link #read} a text, then take each token
 * after {@link #next}.
 *
 * <p>The words are laid out with one space after each, so an n-gram is a range of the same bytes.
 */
public final class Tokenizer implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final byte[] REPLACEMENT = {(byte) 0xEF, (byte) 0xBF, (byte) 0xBD};

  private final TextRules rules;
  private final int[] widths;
  private final long maxBytes;
  private final Token token = new Token(Token.Kind.STRING);

  private byte[] standardized = {};
  private byte[] words = {};
  private int[] starts = {0};
  private int wordCount;
  private int widthIndex;
  private int nextWord;

  /** Makes a tokenizer whose scratch arrays each take at most {@code maxBytes}. */
  public Tokenizer(TextRules rules, long maxBytes) {
    this.rules = rules;
    this.widths = rules.ngrams().stream().mapToInt(Long::intValue).toArray();
    this.maxBytes = maxBytes;
  }

  /** Returns a tokenizer for another thread. */
  public Tokenizer fresh() {
    return new Tokenizer(rules, maxBytes);
  }

  /** Starts on a text, and returns how many tokens it has. */
  public long read(Token text) {
    int length = standardize(text);
    wordCount = 0;
    switch (rules.split()) {
      case WHITESPACE -> splitAtWhitespace(length);
      case CHARACTER -> splitCharacters(length);
      case NONE -> addWord(standardized, 0, length);
    }
    rewind();
    long count = 0;
    for (int width : widths) {
      count += Math.max(0, wordCount - width + 1);
    }
    return count;
  }

  /** Goes back to before the text's first token. */
  public void rewind() {
    widthIndex = 0;
    nextWord = 0;
  }

  /** Moves to the next token, and returns whether there is one. */
  public boolean next() {
    for (; widthIndex < widths.length; widthIndex++, nextWord = 0) {
      int end = nextWord + widths[widthIndex];
      if (end <= wordCount) {
        int start = starts[nextWord++];
        token.set(words, start, starts[end] - 1 - start);
        return true;
      }
    }
    return false;
  }

  public Token token() {
    return token;
  }

  private int standardize(Token text) {
    standardized = withRoom(standardized, text.length());
    boolean lowers = rules.standardize().lowers();
    boolean strips = rules.standardize().strips();
    int length = 0;
    for (int i = 0; i < text.length(); i++) {
      byte b = text.bytes()[text.offset() + i];
      if (lowers && b >= 'A' && b <= 'Z') {
        standardized[length++] = (byte) (b - 'A' + 'a');
      } else if (!(strips && isPunctuation(b))) {
        standardized[length++] = b;
      }
    }
    return length;
  }

  private void splitAtWhitespace(int length) {
    int start = 0;
    for (int at = 0; at <= length; at++) {
      if (at == length || isWhitespace(standardized[at])) {
        if (at > start) {
          addWord(standardized, start, at - start);
        }
        start = at + 1;
      }
    }
  }

  /** As in TensorFlow, U+FFFD stands for bytes that are no character. */
  private void splitCharacters(int length) {
    for (int at = 0; at < length; ) {
      int size = Utf8.lengthAt(standardized, at, length);
      if (size < 0 || Utf8.isNoncharacter(standardized, at, size)) {
        addWord(REPLACEMENT, 0, REPLACEMENT.length);
      } else {
        addWord(standardized, at, size);
      }
      at += Math.abs(size);
    }
  }

  private void addWord(byte[] source, int offset, int length) {
    int start = starts[wordCount];
    words = withRoom(words, start + 1L + length);
    System.arraycopy(source, offset, words, start, length);
    words[start + length] = ' ';
    if (wordCount + 1 == starts.length) {
      FeatureErrors.checkSize((wordCount + 2L) * Integer.BYTES, maxBytes);
      starts = Arrays.copyOf(starts, TokenList.grown(starts.length, wordCount + 2L));
    }
    starts[++wordCount] = start + length + 1;
  }

  private byte[] withRoom(byte[] array, long needed) {
    FeatureErrors.checkSize(needed, maxBytes);
    return needed <= array.length
        ? array
        : Arrays.copyOf(array, TokenList.grown(array.length, needed));
  }

  private static boolean isWhitespace(byte b) {
    return b == ' ' || (b >= '\t' && b <= '\r');
  }

  private static boolean isPunctuation(byte b) {
    return b > ' ' && b <= '~' && !Character.isLetterOrDigit(b);
  }
}
