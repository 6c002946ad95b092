package io.sparktensor.internal.leaf;

import io.sparktensor.internal.layout.LayoutErrors;
import io.sparktensor.internal.layout.Leaf;
import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.TensorException;
import io.sparktensor.tensor.TensorValue;
import java.util.Objects;

/** Checks that a column which is said to hold tensors does, and that they are as declared. */
record SerializedCheck(Leaf leaf, Column column, long maxBytes) {

  void checkRows() {
    for (int row = 0; row < column.size(); row++) {
      if (!column.isNullAt(row)) {
        check(decode(column.getBytes(row)));
      }
    }
  }

  private TensorValue decode(byte[] bytes) {
    try {
      return TensorProtos.view(bytes, 0, bytes.length, maxBytes);
    } catch (TensorException e) {
      throw LayoutErrors.inColumn(leaf.key(), e);
    }
  }

  private void check(TensorValue tensor) {
    LeafOptions declared = leaf.options();
    if (declared.dtype() != null) {
      agree("dtype", declared.dtype(), tensor.dtype());
    }
    // With a dtype the generated parser decodes it, and must know whether it is ragged.
    if (declared.dtype() != null || declared.raggedRank() != null) {
      agree(
          "raggedRank",
          Objects.requireNonNullElse(declared.raggedRank(), "unset"),
          tensor instanceof RaggedTensorValue ragged ? (Object) ragged.raggedRank() : "unset");
    }
    if (declared.shape() != null) {
      agree(
          "shape",
          Shape.of(declared.shape().stream().mapToLong(size -> size).toArray()),
          tensor.shape());
    }
  }

  private void agree(String option, Object declared, Object found) {
    if (!declared.equals(found)) {
      throw EncodeErrors.notTheDeclaredTensor(leaf.key(), option, declared, found);
    }
  }
}
