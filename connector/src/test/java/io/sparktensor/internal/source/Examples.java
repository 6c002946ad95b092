package io.sparktensor.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.FeatureLists;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.SequenceExample;

/** Builds records with TensorFlow's own generated classes. */
final class Examples {
  static final Feature NO_KIND = Feature.getDefaultInstance();

  private Examples() {}

  static Feature longs(long... values) {
    return Feature.newBuilder()
        .setInt64List(Int64List.newBuilder().addAllValue(Arrays.stream(values).boxed().toList()))
        .build();
  }

  static Feature floats(Float... values) {
    return Feature.newBuilder()
        .setFloatList(FloatList.newBuilder().addAllValue(List.of(values)))
        .build();
  }

  static Feature strings(String... values) {
    return bytes(Arrays.stream(values).map(value -> value.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  static Feature bytes(byte[]... values) {
    return Feature.newBuilder()
        .setBytesList(
            BytesList.newBuilder()
                .addAllValue(Arrays.stream(values).map(ByteString::copyFrom).toList()))
        .build();
  }

  static FeatureList steps(Feature... steps) {
    return FeatureList.newBuilder().addAllFeature(List.of(steps)).build();
  }

  static Example example(String key, Feature feature) {
    return example(Map.of(key, feature));
  }

  static Example example(Map<String, Feature> features) {
    return Example.newBuilder().setFeatures(Features.newBuilder().putAllFeature(features)).build();
  }

  static SequenceExample sequence(Map<String, Feature> context, Map<String, FeatureList> lists) {
    return SequenceExample.newBuilder()
        .setContext(Features.newBuilder().putAllFeature(context))
        .setFeatureLists(FeatureLists.newBuilder().putAllFeatureList(lists))
        .build();
  }

  static Map<String, Feature> featuresOf(byte[] record) throws IOException {
    return Example.parseFrom(record).getFeatures().getFeatureMap();
  }
}
