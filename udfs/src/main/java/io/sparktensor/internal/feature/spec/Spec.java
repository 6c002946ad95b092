package io.sparktensor.internal.feature.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sparktensor.internal.feature.Bucketizer;
import io.sparktensor.internal.feature.Crosser;
import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The features of an encoder, in order.
 *
 * @param stored the JSON with every default written out, and without the given vocabularies
 */
public record Spec(List<Feature> features, String stored) {
  /** The values of {@code op}, each with the members that it takes besides its inputs. */
  private enum OpName {
    LOOKUP("max_tokens min_count num_oov_indices mask_token vocabulary output_mode"),
    TEXT("max_tokens min_count standardize split ngrams output_sequence_length vocabulary"),
    NORMALIZE("mean variance"),
    BUCKETIZE("num_bins boundaries"),
    HASH("num_bins mask_value salt"),
    CROSS("num_bins");

    private final String members;

    OpName(String members) {
      this.members = members;
    }

    List<String> keys() {
      Stream<String> common = Stream.of("op", this == CROSS ? "inputs" : "input", "default");
      return Stream.concat(common, Stream.of(members.split(" "))).toList();
    }
  }

  /** Returns the spec in a JSON text, or throws a TensorException that names the feature. */
  public static Spec parse(String text) {
    JsonNode json = Json.parse(text);
    if (!json.isObject() || json.isEmpty()) {
      throw SpecErrors.noFeatures();
    }
    List<Feature> features = new ArrayList<>();
    json.fieldNames()
        .forEachRemaining(
            name -> {
              features.add(FeatureErrors.naming(name, () -> feature(name, json.get(name))));
              ((ObjectNode) json.get(name)).remove("vocabulary");
            });
    return new Spec(List.copyOf(features), json.toString());
  }

  private static Feature feature(String name, JsonNode json) {
    Members members = Members.of(json);
    OpName op = members.choice("op", OpName.class, null);
    members.allowOnly(op.keys());
    List<Feature.Source> sources =
        op == OpName.CROSS
            ? crossed(members)
            : List.of(new Feature.Source(members.text("input", name), members.constant("default")));
    return new Feature(
        name,
        sources,
        switch (op) {
          case LOOKUP -> lookup(members);
          case TEXT -> text(members);
          case NORMALIZE -> normalize(members);
          case BUCKETIZE -> bucketize(members);
          case HASH ->
              new Op.Hash(
                  members.integer("num_bins"), members.constant("mask_value"), members.salt());
          case CROSS -> new Op.Cross(new Crosser(members.integer("num_bins")));
        });
  }

  /** A cross has one default for all its inputs, or a list with one for each. */
  private static List<Feature.Source> crossed(Members members) {
    List<String> columns = members.texts("inputs");
    if (columns.size() < 2) {
      throw FeatureErrors.wrongValue("inputs", columns, "a list of two columns or more");
    } else if (!members.isList("default")) {
      Object byDefault = members.constant("default");
      return columns.stream().map(column -> new Feature.Source(column, byDefault)).toList();
    }
    List<Object> defaults = members.constants("default");
    if (defaults.size() != columns.size()) {
      throw FeatureErrors.wrongValue("default", defaults, "one value, or one for each input");
    }
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new Feature.Source(columns.get(i), defaults.get(i)))
        .toList();
  }

  private static Op lookup(Members members) {
    Op.OutputMode mode = members.choice("output_mode", Op.OutputMode.class, Op.OutputMode.INT);
    long oovCount = members.integer("num_oov_indices", 1);
    Object mask = members.constant("mask_token");
    return new Op.Lookup(rule(members, oovCount, mask, mode == Op.OutputMode.INT), mode);
  }

  private static Op text(Members members) {
    String length = "output_sequence_length";
    return new Op.Text(
        rule(members, 1, "", /* maskHasIndex= */ true),
        members.textRules(),
        members.has(length) ? members.integer(length) : null);
  }

  private static VocabularyRule rule(
      Members members, long oovCount, @Nullable Object mask, boolean maskHasIndex) {
    return new VocabularyRule(
        members.has("max_tokens") ? members.integer("max_tokens") : Long.MAX_VALUE,
        members.integer("min_count", 1),
        oovCount,
        mask,
        maskHasIndex,
        members.has("vocabulary") ? members.constants("vocabulary") : null);
  }

  private static Op normalize(Members members) {
    return members.has("mean") || members.has("variance")
        ? new Op.Normalize(new Normalizer(members.number("mean"), members.number("variance")))
        : new Op.LearnMoments();
  }

  private static Op bucketize(Members members) {
    if (members.has("num_bins") == members.has("boundaries")) {
      throw SpecErrors.oneOf("num_bins", "boundaries");
    }
    return members.has("boundaries")
        ? new Op.Bucketize(new Bucketizer(members.numbers("boundaries")))
        : new Op.LearnQuantiles(members.integer("num_bins"));
  }
}
