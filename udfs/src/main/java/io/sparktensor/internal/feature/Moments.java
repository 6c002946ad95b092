package io.sparktensor.internal.feature;

import java.io.Serializable;

/** The mean and the population variance of finite values, by Welford's method. */
public final class Moments implements Serializable {
  private static final long serialVersionUID = 1L;

  private long count;
  private double mean;
  private double squaredDeviations;

  /** Takes a value, unless it is NaN or infinite. */
  public void add(double value) {
    if (Double.isFinite(value)) {
      double deviation = value - mean;
      mean += deviation / (double) ++count;
      squaredDeviations += deviation * (value - mean);
    }
  }

  public void merge(Moments other) {
    if (other.count > 0) {
      double share = (double) other.count / (double) (count + other.count);
      double distance = other.mean - mean;
      mean += distance * share;
      squaredDeviations += other.squaredDeviations + share * (double) count * distance * distance;
      count += other.count;
    }
  }

  public long count() {
    return count;
  }

  public double mean() {
    return mean;
  }

  public double variance() {
    return squaredDeviations / (double) count;
  }
}
