package io.sparktensor.internal.feature.column;

import io.sparktensor.internal.feature.Bucketizer;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;

/** Replaces each number by its bucket. */
public final class BucketEncoder extends ElementwiseEncoder {
  private static final long serialVersionUID = 1L;

  private final Bucketizer bucketizer;

  public BucketEncoder(Input input, Bucketizer bucketizer) {
    super(input, DataTypes.LongType);
    this.bucketizer = bucketizer;
  }

  public long encodeScalar(boolean isNull, float value) {
    return bucketizer.bucketOf(isNull ? input.defaultNumber().floatValue() : value);
  }

  public long encodeScalar(boolean isNull, double value) {
    return encodeScalar(isNull, (float) value);
  }

  @Override
  Object boxed(SpecializedGetters values, int i) {
    return bucketizer.bucketOf(input.float32(values, i));
  }

  @Override
  long bits(ArrayData values, int i) {
    return bucketizer.bucketOf(input.float32(values, i));
  }

  @Override
  public ColumnEncoder fresh() {
    return new BucketEncoder(input.fresh(), bucketizer);
  }
}
