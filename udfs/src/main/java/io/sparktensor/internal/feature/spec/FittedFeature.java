package io.sparktensor.internal.feature.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sparktensor.internal.feature.Bucketizer;
import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Normalizer;
import io.sparktensor.internal.feature.SpecialTokens;
import io.sparktensor.internal.feature.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A feature with all that it has learned, except the tokens themselves.
 *
 * @param entries the size of the vocabulary, or 0 if there is none
 * @param entryBytes the length of its tokens together
 */
public record FittedFeature(Feature feature, List<InputType> inputs, int entries, int entryBytes) {
  public String name() {
    return feature.name();
  }

  public Op op() {
    return feature.op();
  }

  /** Returns what the tokens of the first input are. */
  public Token.Kind kind() {
    return inputs.get(0).kind();
  }

  /** Returns the start of the vocabulary, of a feature that has one. */
  public SpecialTokens special() {
    return ((Op.WithVocabulary) op()).rule().special(kind());
  }

  /** Returns the number of indices, or 0 if the result is no index. */
  public long size() {
    if (op() instanceof Op.Bucketize bucketize) {
      return bucketize.bucketizer().boundaries().size() + 1L;
    } else if (op() instanceof Op.Hash hash) {
      return hash.numBins();
    }
    return op() instanceof Op.Cross cross ? cross.crosser().numBins() : entries;
  }

  /** Returns the mean and the variance, the boundaries, or nothing. */
  public Map<String, Object> statistics() {
    Map<String, Object> statistics = new LinkedHashMap<>();
    if (op() instanceof Op.Normalize normalize) {
      statistics.put("mean", normalize.normalizer().mean());
      statistics.put("variance", normalize.normalizer().variance());
    } else if (op() instanceof Op.Bucketize bucketize) {
      statistics.put("boundaries", bucketize.bucketizer().boundaries());
    }
    return statistics;
  }

  JsonNode toJson() {
    ObjectNode json = Json.newObject();
    ArrayNode types = json.putArray("inputs");
    for (int i = 0; i < inputs.size(); i++) {
      types
          .addObject()
          .put("name", feature.sources().get(i).column())
          .put("type", Members.nameOf(inputs.get(i).scalars()))
          .put("depth", inputs.get(i).depth());
    }
    if (size() > 0) {
      json.put("size", size());
    }
    if (op() instanceof Op.WithVocabulary) {
      json.put("bytes", entryBytes);
    }
    statistics().forEach((key, value) -> json.set(key, Json.of(value)));
    return json;
  }

  static FittedFeature fromJson(Feature feature, JsonNode json) {
    Members members = Members.of(json);
    List<InputType> inputs = new ArrayList<>();
    for (int i = 0; i < feature.sources().size(); i++) {
      Members input = Members.of(json.path("inputs").path(i));
      inputs.add(
          new InputType(
              input.choice("type", InputType.Scalars.class, null), count(input, "depth")));
    }
    Op op = feature.op();
    if (op instanceof Op.WithVocabulary) {
      return new FittedFeature(feature, inputs, count(members, "size"), count(members, "bytes"));
    } else if (op instanceof Op.LearnMoments) {
      op = new Op.Normalize(new Normalizer(members.number("mean"), members.number("variance")));
    } else if (op instanceof Op.LearnQuantiles) {
      op = new Op.Bucketize(new Bucketizer(members.numbers("boundaries")));
    }
    return new FittedFeature(feature.withOp(op), inputs, 0, 0);
  }

  private static int count(Members members, String key) {
    FeatureErrors.checkRange(key, members.integer(key), 0, Integer.MAX_VALUE - 1);
    return (int) members.integer(key);
  }
}
