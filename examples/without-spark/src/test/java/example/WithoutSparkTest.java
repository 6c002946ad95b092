package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;

class WithoutSparkTest {
  @Test
  void aTensorBecomesATensorProtoAndComesBack() {
    Tensor matrix = Tensor.of(new float[] {1, 2, 3, 4}).reshape(2, -1);
    byte[] proto = TensorProtos.encode(matrix);

    Tensor decoded = TensorProtos.decode(proto, Tensor.class);
    assertEquals(Shape.of(2, 2), decoded.shape());
    assertEquals(4.0, decoded.getDouble(3));
  }

  @Test
  void theDependencyBringsNoOtherLibrary() {
    for (String name :
        List.of(
            "org.apache.spark.SparkConf",
            "scala.Option",
            "org.apache.arrow.vector.ValueVector",
            "com.google.protobuf.ByteString")) {
      assertThrows(ClassNotFoundException.class, () -> Class.forName(name));
    }
  }
}
