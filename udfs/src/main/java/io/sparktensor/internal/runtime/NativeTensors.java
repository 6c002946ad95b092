package io.sparktensor.internal.runtime;

import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringAssignView;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringGetDataPointer;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringGetSize;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringInit;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorByteSize;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorData;

import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.tensorflow.internal.c_api.TF_TString;
import org.tensorflow.internal.c_api.TF_Tensor;

/** Joins our tensors into one of TensorFlow's, and splits one of TensorFlow's into ours. */
final class NativeTensors {
  private static final int STRING_BYTES = Loader.sizeof(TF_TString.class);

  private NativeTensors() {}

  /** Copies the elements of all parts, end to end, into a tensor with this dtype and sizes. */
  static TF_Tensor join(NativeScope scope, List<Tensor> parts, DType dtype, long[] sizes) {
    long bytes = parts.stream().mapToLong(part -> part.byteOffset(part.size())).sum();
    TF_Tensor elements =
        dtype.isFixedWidth()
            ? scope.allocate(dtype.number(), sizes, bytes)
            : scope.allocate(DType.UINT8.number(), new long[] {bytes}, bytes);
    ByteBuffer memory = memory(elements);
    parts.forEach(part -> memory.put(part.buffer()));
    return dtype.isFixedWidth() ? elements : stringsIn(elements, scope, parts, sizes);
  }

  /**
   * Returns strings that are views of the characters. A string that owned its bytes would leak,
   * since the C API frees a tensor that it was asked to allocate without looking at its elements.
   */
  private static TF_Tensor stringsIn(
      TF_Tensor characters, NativeScope scope, List<Tensor> parts, long[] sizes) {
    long count = parts.stream().mapToLong(Tensor::size).sum();
    TF_Tensor strings = scope.allocate(DType.STRING.number(), sizes, count * STRING_BYTES);
    TF_TString string = new TF_TString(TF_TensorData(strings));
    BytePointer start = new BytePointer(TF_TensorData(characters));
    for (Tensor part : parts) {
      for (int i = 0; i < part.size(); i++) {
        int length = part.byteOffset(i + 1) - part.byteOffset(i);
        TF_StringInit(string);
        if (length > 0) {
          TF_StringAssignView(string, start, length);
        }
        string.position(string.position() + 1);
        start.position(start.position() + length);
      }
    }
    return strings;
  }

  /**
   * Gives each of {@code count} equal parts. Those of a fixed width are views, within the scope.
   */
  static void split(
      NativeScope scope,
      TF_Tensor whole,
      int count,
      DType dtype,
      Shape shape,
      Consumer<Tensor> parts) {
    int size = Math.toIntExact(shape.numElements());
    long partBytes = (long) size * (dtype.isFixedWidth() ? dtype.byteWidth() : STRING_BYTES);
    if (TF_TensorByteSize(whole) != count * partBytes) {
      throw new IllegalStateException("TensorFlow's result is not " + count + " times " + shape);
    }
    if (dtype.isFixedWidth()) {
      ByteBuffer memory = memory(whole);
      int length = (int) partBytes;
      for (int i = 0; i < count; i++) {
        parts.accept(Tensor.wrap(dtype, shape, memory.slice(i * length, length), scope));
      }
    } else {
      TF_TString strings = new TF_TString(TF_TensorData(whole));
      for (int i = 0; i < count; i++) {
        parts.accept(copyStrings(strings, (long) i * size, dtype, shape));
      }
    }
  }

  private static Tensor copyStrings(TF_TString strings, long first, DType dtype, Shape shape) {
    int size = (int) shape.numElements();
    int[] offsets = new int[size + 1];
    for (int i = 0; i < size; i++) {
      offsets[i + 1] = Math.toIntExact(offsets[i] + TF_StringGetSize(strings.position(first + i)));
    }
    byte[] bytes = new byte[offsets[size]];
    for (int i = 0; i < size; i++) {
      TF_StringGetDataPointer(strings.position(first + i))
          .get(bytes, offsets[i], offsets[i + 1] - offsets[i]);
    }
    return Tensor.wrapStrings(dtype, shape, ByteBuffer.wrap(bytes), offsets);
  }

  /** An empty tensor has no address. */
  private static ByteBuffer memory(TF_Tensor tensor) {
    long bytes = TF_TensorByteSize(tensor);
    return bytes == 0
        ? ByteBuffer.allocate(0)
        : new BytePointer(TF_TensorData(tensor)).capacity(bytes).asByteBuffer();
  }
}
