package io.sparktensor.internal.feature;

/** Finds the characters in bytes that may not be UTF-8, as TensorFlow's decoder, ICU, does. */
final class Utf8 {
  private Utf8() {}

  static boolean isValid(byte[] bytes, int start, int end) {
    for (int at = start; at < end; ) {
      int length = lengthAt(bytes, at, end);
      if (length < 0) {
        return false;
      }
      at += length;
    }
    return true;
  }

  /**
   * Returns the length of the character at a position. If there is none, returns minus the number
   * of bytes that one replacement character stands for.
   */
  static int lengthAt(byte[] bytes, int at, int end) {
    int lead = bytes[at] & 0xFF;
    if (lead < 0x80) {
      return 1;
    } else if (lead < 0xC2 || lead > 0xF4) {
      return -1;
    }
    int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    // The second byte's range rules out overlong forms, surrogates, and all beyond U+10FFFF.
    int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (int i = 1; i < length; i++) {
      int next = at + i < end ? bytes[at + i] & 0xFF : 0;
      if (next < low || next > high) {
        return -i;
      }
      low = 0x80;
      high = 0xBF;
    }
    return length;
  }

  /** Returns whether a valid sequence is one of Unicode's 66 noncharacters, such as U+FFFF. */
  static boolean isNoncharacter(byte[] bytes, int at, int length) {
    if (length < 3) {
      return false;
    }
    int codePoint = bytes[at] & (0x7F >> length);
    for (int i = 1; i < length; i++) {
      codePoint = (codePoint << 6) | (bytes[at + i] & 0x3F);
    }
    return (codePoint & 0xFFFE) == 0xFFFE || (codePoint >= 0xFDD0 && codePoint <= 0xFDEF);
  }
}
