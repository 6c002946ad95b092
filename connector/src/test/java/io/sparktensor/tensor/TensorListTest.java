package io.sparktensor.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TensorListTest {
  private static final Tensor A = Tensor.of(new int[] {1, 2});
  private static final Tensor B = Tensor.of(new int[] {3, 4});

  @Test
  void appendsPopsAndStacksWithoutChanging() {
    TensorList one = TensorList.of(List.of()).append(A);
    TensorList two = one.append(B);
    assertThat(two.pop()).isEqualTo(new TensorList.Popped(one, B));
    assertThat(two.stack()).isEqualTo(Tensor.of(new int[][] {{1, 2}, {3, 4}}));
    assertThat(TensorList.fromTensor(two.stack())).isEqualTo(two);
    assertThat(one).hasToString("list int32 1 x [2]: [[1, 2]]");
    assertThatThrownBy(() -> one.pop().list().pop()).hasMessageContaining("empty");
    assertThatThrownBy(() -> one.append(Tensor.of(1))).hasMessageContaining("element shape is [2]");
    assertThatThrownBy(() -> one.append(A.cast(DType.INT64))).hasMessageContaining("one dtype");
  }

  @Test
  void elementsOfDifferentShapesDoNotStack() {
    TensorList mixed = TensorList.of(List.of(A, Tensor.of(1)));
    assertThat(mixed.elementShape()).isEqualTo(Shape.unknown());
    assertThatThrownBy(mixed::stack).hasMessageContaining("differ in shape");
  }

  @Test
  void unsetSlotsTakeTheShapeOfTheOthersOnlyWhenStacked() {
    TensorList list = TensorList.ofSlots(Arrays.asList(A, null), DType.INT32, Shape.unknown(), 2);
    assertThat(list).hasToString("list int32 2 x <unknown>: [[1, 2], unset]");
    assertThat(list.stack()).isEqualTo(Tensor.of(new int[][] {{1, 2}, {0, 0}}));
    assertThatThrownBy(list::pop).hasMessageContaining("partly known");
    assertThatThrownBy(() -> list.append(A)).hasMessageContaining("full");
  }

  @Test
  void anArrayTakesItsShapeFromTheFirstWrite() {
    TensorArray empty = TensorArray.empty(DType.INT32);
    TensorArray array = empty.write(1, A).append(A).write(2, B);
    assertThat(empty.size()).isZero();
    assertThat(array.elementShape()).isEqualTo(Shape.of(2));
    assertThat(array.read(2)).isEqualTo(B);
    assertThat(array.stack()).isEqualTo(Tensor.of(new int[][] {{0, 0}, {1, 2}, {3, 4}}));
    assertThatThrownBy(() -> array.append(Tensor.of(1)))
        .hasMessageContaining("element shape is [2]");
    assertThatThrownBy(() -> array.read(3)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> array.write(Integer.MAX_VALUE, A)).hasMessageContaining("skip");
  }

  @Test
  void anEmptyArrayKeepsWhatItWasTold() {
    assertThat(TensorArray.empty(DType.INT32, Shape.of(2)).stack().shape())
        .isEqualTo(Shape.of(0, 2));
    assertThatThrownBy(() -> TensorArray.of(List.of()))
        .hasMessageContaining("must be told its dtype");
    assertThatThrownBy(() -> TensorArray.of(List.of(A, Tensor.of(1))))
        .hasMessageContaining("shape");
    assertThatThrownBy(() -> TensorArray.empty(DType.INT64).append(A))
        .hasMessageContaining("int64");
    assertThatThrownBy(() -> TensorArray.empty(DType.INT32, Shape.of(3)).append(A))
        .hasMessageContaining("[3]");
  }
}
