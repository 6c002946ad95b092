package io.sparktensor.internal.tensorproto;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.VarintRun;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** A tensor's elements as a run of varints, and back. */
final class VarintElements extends VarintRun {
  private final ByteBuffer data;
  private final int width;
  private final long mask;

  /** Signed integers go out sign-extended to 64 bits, and all else as its bits. */
  VarintElements(Tensor tensor) {
    data = tensor.buffer();
    width = tensor.dtype().byteWidth();
    mask = tensor.dtype().kind() == DType.Kind.SIGNED ? -1L : -1L >>> (Long.SIZE - 8 * width);
  }

  @Override
  protected long get(int index) {
    if (width == 4) {
      return data.getInt(4 * index) & mask;
    } else if (width == 8) {
      return data.getLong(8 * index);
    }
    return (width == 2 ? data.getShort(2 * index) : data.get(index)) & mask;
  }

  @Override
  protected @Nullable IntBuffer asInts() {
    return width == Integer.BYTES ? data.asIntBuffer() : null;
  }

  /**
   * Appends a run to {@code out}, each number cut to the dtype's width. Numbers for which there is
   * no room are checked and dropped.
   */
  static void read(Slice run, DType dtype, ByteBuffer out) {
    int width = dtype.byteWidth();
    int at = out.position();
    WireReader in = TensorFields.of(run);
    if (width >= Integer.BYTES && run.length() >= WireReader.BLOCK) {
      int[] small = WORDS.get();
      for (int count; (count = in.smallVarints(small)) > 0; ) {
        int kept = Math.min(count, (out.limit() - at) / width);
        if (width == Integer.BYTES) {
          out.position(at).asIntBuffer().put(small, 0, kept);
        }
        for (int i = 0; width == Long.BYTES && i < kept; i++) {
          out.putLong(at + i * width, small[i]);
        }
        at += kept * width;
      }
    }
    long[] values = new long[Math.min(CHUNK, in.remaining())];
    while (in.hasMore()) {
      int count = in.varints(values, 0);
      for (int i = 0; i < count && at < out.limit(); i++, at += width) {
        store(out, width, at, dtype == DType.BOOL && values[i] != 0 ? 1 : values[i]);
      }
    }
    out.position(at);
  }

  private static void store(ByteBuffer out, int width, int at, long value) {
    if (width == 4) {
      out.putInt(at, (int) value);
    } else if (width == 8) {
      out.putLong(at, value);
    } else if (width == 2) {
      out.putShort(at, (short) value);
    } else {
      out.put(at, (byte) value);
    }
  }
}
