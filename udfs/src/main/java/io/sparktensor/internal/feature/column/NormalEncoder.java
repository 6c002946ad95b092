package io.sparktensor.internal.feature.column;

import io.sparktensor.internal.feature.Normalizer;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;

/** Normalizes each number. */
public final class NormalEncoder extends ElementwiseEncoder {
  private static final long serialVersionUID = 1L;

  private final Normalizer normalizer;

  public NormalEncoder(Input input, Normalizer normalizer) {
    super(input, DataTypes.FloatType);
    this.normalizer = normalizer;
  }

  public float encodeScalar(boolean isNull, float value) {
    return normalizer.normalize(isNull ? input.defaultNumber().floatValue() : value);
  }

  public float encodeScalar(boolean isNull, double value) {
    return encodeScalar(isNull, (float) value);
  }

  @Override
  Object boxed(SpecializedGetters values, int i) {
    return normalizer.normalize(input.float32(values, i));
  }

  @Override
  long bits(ArrayData values, int i) {
    return Float.floatToRawIntBits(normalizer.normalize(input.float32(values, i)));
  }

  @Override
  public ColumnEncoder fresh() {
    return new NormalEncoder(input.fresh(), normalizer);
  }
}
