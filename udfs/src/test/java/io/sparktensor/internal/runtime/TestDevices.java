package io.sparktensor.internal.runtime;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** What the tests can run on. */
public final class TestDevices {
  private TestDevices() {}

  /** Returns whether TensorFlow sees a GPU. */
  public static boolean hasGpu() {
    return !Context.with(Context.WITH_GROWING_GPUS).devices("GPU").isEmpty();
  }

  /** Reports the test as skipped if it is for the GPU and there is none. */
  public static void assumePresent(String device) {
    assumeTrue(!device.equals("gpu") || hasGpu(), "Needs a GPU and the Maven profile gpu");
  }
}
