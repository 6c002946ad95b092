package io.sparktensor.fuzz;

import io.sparktensor.tensor.TensorException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** One parser under test. */
interface FuzzTarget {
  int MAX_RECORD_BYTES = 1 << 16;

  /** Valid inputs, from which the fuzzer starts. */
  List<Input> seeds();

  /** Parses an input. Any failure but a {@code TensorException} is a finding. */
  void run(Input input);

  /**
   * What the fuzzer mutates: three small choices, such as the read mode, and the bytes to parse.
   */
  @SuppressWarnings("ArrayRecordComponent") // Inputs are never compared.
  record Input(int first, int second, int third, byte[] content) {
    static final int CHOICES = 3;

    static Input of(byte[] bytes) {
      byte[] choices = Arrays.copyOf(bytes, CHOICES);
      return new Input(
          Byte.toUnsignedInt(choices[0]),
          Byte.toUnsignedInt(choices[1]),
          Byte.toUnsignedInt(choices[2]),
          Arrays.copyOfRange(bytes, Math.min(CHOICES, bytes.length), bytes.length));
    }

    byte[] toBytes() {
      return ByteBuffer.allocate(CHOICES + content.length)
          .put(new byte[] {(byte) first, (byte) second, (byte) third})
          .put(content)
          .array();
    }
  }

  static <T> T pick(List<T> choices, int number) {
    return choices.get(number % choices.size());
  }

  /** Runs a step, and tells whether it was not refused. */
  static boolean succeeds(Runnable step) {
    try {
      step.run();
      return true;
    } catch (TensorException refusal) {
      return false;
    }
  }

  static void check(boolean holds, String promise) {
    if (!holds) {
      throw new AssertionError("Broken: " + promise);
    }
  }
}
