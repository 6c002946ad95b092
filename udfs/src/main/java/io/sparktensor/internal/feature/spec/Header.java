package io.sparktensor.internal.feature.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sparktensor.internal.feature.FeatureErrors;
import io.sparktensor.internal.feature.Token;
import io.sparktensor.internal.feature.TokenCounts;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A fitted encoder without its tokens: the two JSON texts that are stored, and what they say. */
public record Header(String spec, String statistics, List<FittedFeature> features) {
  /** The version of the stored form that this release writes, and the latest that it reads. */
  public static final int FORMAT_VERSION = 1;

  public static Header of(Spec spec, List<FittedFeature> features) {
    ObjectNode statistics = Json.newObject();
    features.forEach(feature -> statistics.set(feature.name(), feature.toJson()));
    return new Header(spec.stored(), statistics.toString(), features);
  }

  public static Header parse(String spec, String statistics) {
    JsonNode json = Json.parse(statistics);
    List<FittedFeature> features =
        Spec.parse(spec).features().stream()
            .map(
                feature ->
                    FeatureErrors.naming(
                        feature.name(),
                        () -> FittedFeature.fromJson(feature, json.path(feature.name()))))
            .toList();
    return new Header(spec, statistics, features);
  }

  public FittedFeature feature(String name) {
    return features.stream()
        .filter(feature -> feature.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                SpecErrors.noSuchFeature(
                    name, features.stream().map(FittedFeature::name).toList()));
  }

  /** Returns the features that have a vocabulary, in order. */
  public List<FittedFeature> withVocabulary() {
    return features.stream().filter(f -> f.op() instanceof Op.WithVocabulary).toList();
  }

  /**
   * Returns the SHA-256 of both texts and then every entry, each with a count and its length before
   * it, as big-endian 8 and 4 bytes. The count of a text, and of what was not counted, is -1. An
   * integer token goes in as its decimal text.
   */
  public String checksum(Map<String, TokenCounts> vocabularies) {
    MessageDigest digest = sha256();
    ByteBuffer prefix = ByteBuffer.allocate(Long.BYTES + Integer.BYTES);
    add(digest, prefix, Token.of(spec), TokenCounts.UNCOUNTED);
    add(digest, prefix, Token.of(statistics), TokenCounts.UNCOUNTED);
    for (FittedFeature feature : withVocabulary()) {
      TokenCounts entries = Objects.requireNonNull(vocabularies.get(feature.name()));
      Token view = new Token(feature.kind());
      for (int i = 0; i < entries.size(); i++) {
        add(digest, prefix, entries.tokens().get(i, view).asText(), entries.count(i));
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  private static void add(MessageDigest digest, ByteBuffer prefix, Token text, long count) {
    digest.update(prefix.clear().putLong(count).putInt(text.length()).flip());
    digest.update(text.bytes(), text.offset(), text.length());
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
