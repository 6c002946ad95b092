package io.sparktensor.internal.sql;

import io.sparktensor.internal.tensorproto.ByteBudget;
import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.proto.Layout;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorList;
import io.sparktensor.tensor.TensorValue;
import java.io.Serializable;

/**
 * Tensor arguments and results, under one size limit. What is read may be a view of the argument:
 * Spark never changes a BINARY value's array.
 */
record Codec(long maxBytes) implements Serializable {
  TensorValue any(Object argument) {
    byte[] bytes = (byte[]) argument;
    return TensorProtos.view(bytes, 0, bytes.length, maxBytes);
  }

  Tensor dense(Object argument) {
    return TensorReader.as(Tensor.class, any(argument));
  }

  RaggedTensorValue ragged(Object argument) {
    return TensorReader.as(RaggedTensorValue.class, any(argument));
  }

  TensorList list(Object argument) {
    return TensorReader.as(TensorList.class, any(argument));
  }

  /** Reads a value whose elements are going into a variant, so variants among them nest deeper. */
  TensorValue nested(Object argument) {
    TensorValue value = any(argument);
    boolean holdsVariants = value instanceof Tensor && value.dtype() == DType.VARIANT;
    return holdsVariants ? partsReader().readPart((byte[]) argument) : value;
  }

  /** Returns a reader for tensors that go into one result, and so share the limit. */
  TensorReader partsReader() {
    return TensorReader.sharing(maxBytes);
  }

  ByteBudget budget() {
    return new ByteBudget(maxBytes);
  }

  byte[] encode(TensorValue value) {
    return TensorProtos.encode(value, Layout.CONTENT, maxBytes);
  }
}
