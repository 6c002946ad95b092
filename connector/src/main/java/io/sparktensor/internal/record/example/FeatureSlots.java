package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.Form;
import io.sparktensor.internal.layout.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The places in a record where a leaf's values may be; {@link KeySlots#NEVER} for the others.
 *
 * @param list the plain feature
 * @param steps the feature list
 * @param flatValues the values of nested arrays
 * @param rowLengths their lengths, for each wanted level but the outermost, then one level more
 */
record FeatureSlots(int list, int steps, int flatValues, List<Integer> rowLengths) {

  /** Asks for the keys of these forms. */
  static FeatureSlots of(CurrentRecord record, String key, int depth, Set<Form> forms) {
    boolean ragged = forms.contains(Form.ROW_LENGTHS);
    List<Integer> rowLengths = new ArrayList<>();
    for (int level = 0; level < Math.max(1, depth); level++) {
      rowLengths.add(ragged ? record.want(Keys.rowLengths(key, level)) : KeySlots.NEVER);
    }
    return new FeatureSlots(
        forms.contains(Form.LIST) ? record.want(key) : KeySlots.NEVER,
        forms.contains(Form.STEPS) ? record.listKeys.want(key) : KeySlots.NEVER,
        ragged ? record.want(Keys.flatValues(key)) : KeySlots.NEVER,
        rowLengths);
  }
}
