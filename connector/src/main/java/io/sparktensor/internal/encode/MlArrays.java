package io.sparktensor.internal.encode;

import io.sparktensor.internal.columns.MlValues;
import io.sparktensor.internal.columns.TensorDecoder;
import io.sparktensor.internal.columns.TensorEncoder;
import io.sparktensor.internal.layout.MlTypes;
import io.sparktensor.internal.layout.Types;
import io.sparktensor.tensor.TensorException;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;

/** Sees ML vectors and matrices as arrays. */
final class MlArrays {
  private static final int VECTOR_FIELDS = MlValues.fieldCount(1);
  private static final int MATRIX_FIELDS = MlValues.fieldCount(2);

  private MlArrays() {}

  /** A vector's elements, zeros included. */
  static ArrayStager.Source dense(String column, int maxRecordBytes) {
    return (from, index) -> {
      InternalRow vector = from.getStruct(index, VECTOR_FIELDS);
      int size = MlValues.vectorSize(vector);
      if (size > maxRecordBytes / Float.BYTES) {
        throw EncodeErrors.tooLargeWhenDense(column, size);
      }
      return MlValues.vectorElements(vector);
    };
  }

  /** A matrix as an array of its rows. */
  static ArrayStager.Source matrixRows(String column, int maxRecordBytes) {
    TensorEncoder encoder = TensorEncoder.plan(MlTypes.matrix(), null, maxRecordBytes);
    TensorDecoder decoder = TensorDecoder.plan(Types.nest(DataTypes.DoubleType, 2), maxRecordBytes);
    return (from, index) -> {
      try {
        return (ArrayData) decoder.decode(encoder.toTensor(from.getStruct(index, MATRIX_FIELDS)));
      } catch (TensorException e) {
        throw EncodeErrors.inColumn(column, e);
      }
    };
  }

  static int size(SpecializedGetters from, int index) {
    return MlValues.vectorSize(from.getStruct(index, VECTOR_FIELDS));
  }

  static ArrayData sparseIndices(SpecializedGetters from, int index) {
    InternalRow vector = from.getStruct(index, VECTOR_FIELDS);
    if (MlValues.isSparse(vector)) {
      return vector.getArray(MlValues.VECTOR_INDICES);
    }
    return UnsafeArrayData.fromPrimitiveArray(
        nonZeros(vector.getArray(MlValues.VECTOR_VALUES)).toArray());
  }

  static ArrayData sparseValues(SpecializedGetters from, int index) {
    InternalRow vector = from.getStruct(index, VECTOR_FIELDS);
    ArrayData values = vector.getArray(MlValues.VECTOR_VALUES);
    return MlValues.isSparse(vector)
        ? values
        : UnsafeArrayData.fromPrimitiveArray(
            nonZeros(values).mapToDouble(values::getDouble).toArray());
  }

  /** By bits, so that -0.0 is kept. */
  private static IntStream nonZeros(ArrayData values) {
    return IntStream.range(0, values.numElements())
        .filter(i -> Double.doubleToRawLongBits(values.getDouble(i)) != 0);
  }
}
