package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.tensorproto.ShortScalars;
import io.sparktensor.tensor.DType;

/**
 * How a {@code Feature} spells one short value.
 *
 * @param width the length of every value; 0 if they differ
 * @param tensorHeader the start of an empty value's tensor; 0 if values are in none
 */
record ScalarForm(ListKind kind, int width, long tensorHeader) {
  static ScalarForm inList(ListKind kind) {
    return new ScalarForm(kind, kind == ListKind.FLOAT ? Float.BYTES : 0, 0);
  }

  static ScalarForm inTensor(DType dtype) {
    int width = dtype.isFixedWidth() ? dtype.byteWidth() : 0;
    return new ScalarForm(ListKind.BYTES, width, ShortScalars.emptyHeader(dtype));
  }

  /** The bytes that come before the value in its list's one run. */
  int headerSize() {
    return tensorHeader == 0 ? 0 : ShortScalars.HEADER;
  }
}
