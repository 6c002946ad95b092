package io.sparktensor.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RaggedTensorValueTest {
  private static final Tensor VALUES = Tensor.of(new int[] {1, 2, 3});
  private static final RaggedTensorValue INNER = RaggedTensorValue.of(VALUES, splits(0, 2, 2, 3));
  private static final RaggedTensorValue OUTER = RaggedTensorValue.of(INNER, splits(0, 0, 3));

  private static Tensor splits(long... splits) {
    return Tensor.of(splits);
  }

  @Test
  void hasItsParts() {
    assertThat(OUTER.values()).isEqualTo(INNER);
    assertThat(INNER.values()).isSameAs(VALUES);
    assertThat(OUTER.flatValues()).isSameAs(VALUES);
    assertThat(OUTER.rowSplits()).isEqualTo(splits(0, 0, 3));
    assertThat(OUTER.nestedRowSplits()).containsExactly(splits(0, 0, 3), splits(0, 2, 2, 3));
    assertThat(OUTER.raggedRank()).isEqualTo(2);
    assertThat(INNER.toList()).isEqualTo(List.of(List.of(1, 2), List.of(), List.of(3)));
    assertThat(OUTER).hasToString("ragged int32 [2, ?, ?]: [[], [[1, 2], [], [3]]]");
  }

  @Test
  void padsAndCuts() {
    assertThat(INNER.toTensor()).isEqualTo(Tensor.of(new int[][] {{1, 2}, {0, 0}, {3, 0}}));
    assertThat(INNER.toTensor(Tensor.of(9), Shape.of(4, 1)))
        .isEqualTo(Tensor.of(new int[][] {{1}, {9}, {3}, {9}}));
    assertThatThrownBy(() -> INNER.toTensor(Tensor.of(9L), Shape.unknown()))
        .hasMessageContaining("int64");
  }

  @Test
  void checksItsSplits() {
    assertRefused(VALUES, splits(1, 3), "start at 0");
    assertRefused(VALUES, splits(0, 2, 1, 3), "1 after 2 at [2]");
    assertRefused(VALUES, splits(0, 2), "end at the number of values, 3");
    assertRefused(VALUES, splits(), "not empty");
    assertRefused(VALUES, splits(0, 3).reshape(1, 2), "vector");
    assertRefused(VALUES, splits(0, 3).cast(DType.INT16), "int32 or int64");
    assertRefused(INNER, splits(0, 3).cast(DType.INT32), "one dtype");
    assertRefused(Tensor.of(1), splits(0, 1), "rank 1 or more");
  }

  private static void assertRefused(TensorValue values, Tensor splits, String reason) {
    assertThatThrownBy(() -> RaggedTensorValue.of(values, splits))
        .isInstanceOf(TensorException.class)
        .hasMessageContaining(reason);
  }
}
