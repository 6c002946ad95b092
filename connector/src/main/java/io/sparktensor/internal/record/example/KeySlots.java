package io.sparktensor.internal.record.example;

import io.sparktensor.internal.leaf.DecodeErrors;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Numbers the wanted keys, and matches the keys of records to them. */
final class KeySlots {
  /** A slot that no record fills. */
  static final int NEVER = Integer.MAX_VALUE;

  /** The slot of every key that is {@linkplain #watchFor watched for}. */
  static final int STRANGE = 0;

  private final UnaryOperator<String> fold;
  private Predicate<String> strange = key -> false;
  private final Map<String, Integer> slots = new HashMap<>();
  private final Map<Integer, Integer> askings = new HashMap<>();
  private final Map<Integer, String> spellings = new HashMap<>();

  /** Keys match if {@code fold} makes them equal. */
  KeySlots(UnaryOperator<String> fold) {
    this.fold = fold;
  }

  int want(String key) {
    int slot = slots.computeIfAbsent(fold.apply(key), folded -> slots.size() + 1);
    askings.merge(slot, 1, Integer::sum);
    return slot;
  }

  boolean isWantedOnce(int slot) {
    return askings.getOrDefault(slot, 0) == 1;
  }

  void watchFor(Predicate<String> keys) {
    strange = keys;
  }

  int resolve(String key) {
    Integer slot = slots.get(fold.apply(key));
    if (strange.test(key)) {
      return STRANGE;
    } else if (slot == null) {
      return FeatureIndex.UNWANTED;
    }
    String first = spellings.computeIfAbsent(slot, unused -> key);
    if (!first.equals(key)) {
      throw DecodeErrors.ambiguousKey(first, key);
    }
    return slot;
  }
}
