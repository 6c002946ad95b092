package io.sparktensor.internal.infer;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.record.example.Feature;
import io.sparktensor.internal.tensorproto.TensorReader;
import io.sparktensor.internal.vector.NestedTensor;
import io.sparktensor.internal.vector.Type;
import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the records that were seen have under one key. */
final class KeyFacts implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String file;

  /** For each kind of which there are values, the first file that has one. */
  private final EnumMap<ListKind, String> kinds = new EnumMap<>(ListKind.class);

  private ListKind emptyKind = ListKind.NONE;
  private boolean single = true;
  private boolean utf8 = true;
  private @Nullable TypeInFile tensorType;
  private boolean allTensors = true;

  /** For flat values: whether the innermost lengths always count them, or vectors of them. */
  private boolean lengthsCountValues = true;

  private boolean lengthsCountVectors = true;

  KeyFacts(String file) {
    this.file = file;
  }

  /** The first file that has the key. */
  String file() {
    return file;
  }

  /** Whether every list that is there has exactly one value. */
  boolean isSingle() {
    return single;
  }

  boolean hasKind() {
    return !kinds.isEmpty() || emptyKind != ListKind.NONE;
  }

  boolean canBeIntegers() {
    return !kinds.containsKey(ListKind.BYTES) && !kinds.containsKey(ListKind.FLOAT);
  }

  void see(Feature feature, String inFile) {
    if (feature.kind() == ListKind.NONE) {
      return;
    }
    single &= feature.count() == 1;
    if (feature.count() == 0) {
      emptyKind = feature.kind();
      return;
    }
    kinds.putIfAbsent(feature.kind(), inFile);
    for (int i = 0; utf8 && feature.kind() == ListKind.BYTES && i < feature.runCount(); i++) {
      utf8 = feature.run(i).isUtf8();
    }
  }

  /** Compares the number of flat values with the sum of their innermost row lengths. */
  void seeRowLengths(long sum, int values) {
    lengthsCountValues &= sum == values;
    lengthsCountVectors &= sum == values || (sum > 0 && values > 0 && values % sum == 0);
  }

  boolean holdsVectors() {
    return lengthsCountVectors && !lengthsCountValues;
  }

  /** Looks inside a feature that the options call a tensor. */
  void seeTensor(String key, Feature feature, String inFile, long maxTensorBytes) {
    allTensors &= feature.kind() == ListKind.BYTES && feature.count() == 1;
    if (!allTensors) {
      return;
    }
    Type type;
    try {
      type =
          NestedTensor.typeOf(
              TensorProtos.view(
                  feature.bytes(), feature.runStart(0), feature.runLength(0), maxTensorBytes),
              TensorReader.sharing(maxTensorBytes));
    } catch (TensorException e) {
      type = null; // If the options insist, reading will say what is wrong, and where.
    }
    allTensors = type != null;
    if (type != null) {
      mergeTensorType(key, new TypeInFile(type, inFile));
    }
  }

  private void mergeTensorType(String key, TypeInFile type) {
    tensorType = tensorType == null ? type : TypeMerge.merge(key, tensorType, type, name -> name);
  }

  void merge(String key, KeyFacts later) {
    later.kinds.forEach(kinds::putIfAbsent);
    emptyKind = emptyKind != ListKind.NONE ? emptyKind : later.emptyKind;
    single &= later.single;
    utf8 &= later.utf8;
    allTensors &= later.allTensors;
    lengthsCountValues &= later.lengthsCountValues;
    lengthsCountVectors &= later.lengthsCountVectors;
    if (later.tensorType != null) {
      mergeTensorType(key, later.tensorType);
    }
  }

  /** The type of the tensors under the key; null unless they were looked for and all were. */
  @Nullable Type tensorType() {
    return allTensors && tensorType != null ? tensorType.type() : null;
  }

  /** The type of the values; that of an untyped {@code NULL} if there never was a kind. */
  Type elementType(String key) {
    Set<ListKind> seen = kinds.isEmpty() ? Set.of(emptyKind) : kinds.keySet();
    if (seen.contains(ListKind.BYTES) && seen.size() > 1) {
      String numbers = kinds.get(seen.contains(ListKind.FLOAT) ? ListKind.FLOAT : ListKind.INT64);
      throw InferErrors.bytesAndNumbers(key, kinds.get(ListKind.BYTES), numbers);
    }
    if (seen.size() > 1) {
      return Type.DOUBLE;
    }
    return switch (seen.iterator().next()) {
      case INT64 -> Type.LONG;
      case FLOAT -> Type.FLOAT;
      case BYTES -> utf8 ? Type.STRING : Type.BINARY;
      case NONE -> Type.VOID;
    };
  }
}
