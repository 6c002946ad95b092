package io.sparktensor.internal.runtime;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.sparktensor.tensor.DType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which ops and dtypes have a kernel on one type of device, as the runtime lists them. */
final class KernelRegistry {
  // Field numbers in KernelList, KernelDef, its AttrConstraint, AttrValue and its ListValue.
  private static final int KERNEL = 1;
  private static final int DEVICE_TYPE = 2;
  private static final int CONSTRAINT = 3;
  private static final int LABEL = 5;
  private static final int ATTRIBUTE_NAME = 1;
  private static final int ALLOWED_VALUES = 2;
  private static final int LIST = 1;
  private static final int PACKED_DTYPES = 6;

  private record Kernel(Op op, int dtype) {}

  private final Set<Kernel> kernels = new HashSet<>();

  KernelRegistry(String deviceType) {
    try (NativeScope scope = new NativeScope()) {
      for (Op op : Op.values()) {
        UnknownFieldSet list = UnknownFieldSet.parseFrom(scope.registeredKernels(op));
        for (UnknownFieldSet kernel : messages(list, KERNEL)) {
          // A kernel with a label is used only by those who ask for it by that label.
          if (hasText(kernel, DEVICE_TYPE, deviceType) && !kernel.hasField(LABEL)) {
            dtypesOf(kernel).forEach(dtype -> kernels.add(new Kernel(op, dtype)));
          }
        }
      }
    } catch (IOException e) {
      throw new IllegalStateException("TensorFlow's list of kernels does not parse", e);
    }
  }

  boolean has(Op op, DType dtype) {
    return kernels.contains(new Kernel(op, dtype.number()));
  }

  /** A kernel that does not constrain its dtype takes them all. */
  private static List<Integer> dtypesOf(UnknownFieldSet kernel) throws IOException {
    for (UnknownFieldSet constraint : messages(kernel, CONSTRAINT)) {
      if (hasText(constraint, ATTRIBUTE_NAME, Op.DTYPE_ATTRIBUTE)) {
        UnknownFieldSet allowed = messages(constraint, ALLOWED_VALUES).get(0);
        return packedEnums(messages(allowed, LIST).get(0), PACKED_DTYPES);
      }
    }
    return Stream.of(DType.values()).map(DType::number).toList();
  }

  private static List<Integer> packedEnums(UnknownFieldSet message, int field) throws IOException {
    List<Integer> values = new ArrayList<>();
    for (ByteString packed : message.getField(field).getLengthDelimitedList()) {
      for (CodedInputStream in = packed.newCodedInput(); !in.isAtEnd(); ) {
        values.add(in.readEnum());
      }
    }
    return values;
  }

  private static boolean hasText(UnknownFieldSet message, int field, String text) {
    return message.getField(field).getLengthDelimitedList().contains(ByteString.copyFromUtf8(text));
  }

  private static List<UnknownFieldSet> messages(UnknownFieldSet message, int field)
      throws InvalidProtocolBufferException {
    List<UnknownFieldSet> messages = new ArrayList<>();
    for (ByteString bytes : message.getField(field).getLengthDelimitedList()) {
      messages.add(UnknownFieldSet.parseFrom(bytes));
    }
    return messages;
  }
}
