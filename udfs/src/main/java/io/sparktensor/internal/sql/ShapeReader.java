package io.sparktensor.internal.sql;

import io.sparktensor.internal.vector.ConversionErrors;
import io.sparktensor.tensor.Shape;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads an array of integers as a shape.
 *
 * @param allowsUnknown whether a size may be -1
 */
record ShapeReader(String name, DataType sizeType, boolean allowsUnknown) implements Serializable {
  Shape read(Object argument) {
    ArrayData sizes = (ArrayData) argument;
    long[] dims = new long[sizes.numElements()];
    for (int i = 0; i < dims.length; i++) {
      if (sizes.isNullAt(i)) {
        throw ConversionErrors.nullElement("`" + name + "`", i);
      }
      dims[i] = ((Number) sizes.get(i, sizeType)).longValue();
      if (dims[i] < 0 && !allowsUnknown) {
        throw FunctionErrors.negativeSize(name, i, dims[i]);
      }
    }
    return Shape.of(dims);
  }

  /** Reads an optional argument. */
  Shape readOr(@Nullable Object argument, Shape byDefault) {
    return argument == null ? byDefault : read(argument);
  }
}
