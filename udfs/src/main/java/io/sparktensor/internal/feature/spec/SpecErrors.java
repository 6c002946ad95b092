package io.sparktensor.internal.feature.spec;

import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.tensor.TensorException;
import java.util.List;

/** What is said about a spec. Where there is a feature, its name is put in front. */
final class SpecErrors {
  private static final String EXAMPLE = "{\"op\": \"normalize\"}";

  private SpecErrors() {}

  static TensorException notJson(String problem, int line, int column) {
    return new TensorException(
        "The spec is not valid JSON at line " + line + ", column " + column + ": " + problem);
  }

  static TensorException noFeatures() {
    return new TensorException(
        "The spec must be a JSON object with a member for each output column, such as {\"fare\": %s}."
            .formatted(EXAMPLE));
  }

  static TensorException notAFeature(Object found) {
    return new TensorException(
        "It must be a JSON object such as " + EXAMPLE + ", not " + FeatureErrors.show(found) + ".");
  }

  static TensorException missing(String key) {
    return new TensorException("`" + key + "` is required. Add it.");
  }

  static TensorException oneOf(String first, String second) {
    return new TensorException("Give either `" + first + "` or `" + second + "`.");
  }

  static TensorException notBoth(String first, String second) {
    return new TensorException(
        "`" + second + "` has no effect when `" + first + "` is given. Leave one of them out.");
  }

  static TensorException noRoomForTokens(long maxTokens, long special) {
    return FeatureErrors.wrongValue(
        "max_tokens", maxTokens, "above " + special + ", since it counts the mask and OOV tokens");
  }

  static TensorException tooManyGiven(int size, long maxTokens) {
    return FeatureErrors.wrongValue(
        "max_tokens", maxTokens, "at least " + size + ", for `vocabulary` and the special tokens");
  }

  static TensorException noSuchFeature(String name, List<String> names) {
    return new TensorException(
        "The encoder has no feature `" + name + "`. It has " + String.join(", ", names) + ".");
  }
}
