package io.sparktensor.internal.feature;

import static io.sparktensor.internal.feature.Float32.flush;

import java.io.Serializable;

/** Keras's {@code Normalization}. */
public final class Normalizer implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final float EPSILON = 1e-7f;

  private final double mean;
  private final double variance;
  private final float center;
  private final float deviation;

  public Normalizer(double mean, double variance) {
    if (!Float.isFinite((float) mean)) {
      throw FeatureErrors.notFloat32("mean", mean);
    } else if (!Float.isFinite((float) variance)) {
      throw FeatureErrors.notFloat32("variance", variance);
    } else if (variance < 0) {
      throw FeatureErrors.negativeVariance(variance);
    }
    this.mean = mean;
    this.variance = variance;
    this.center = flush((float) mean);
    this.deviation = Math.max((float) Math.sqrt((float) variance), EPSILON);
  }

  public float normalize(float value) {
    return flush(flush(flush(value) - center) / deviation);
  }

  public double mean() {
    return mean;
  }

  public double variance() {
    return variance;
  }
}
