package io.sparktensor.internal.device.tensorflow;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.List;

/** A small protobuf message that TensorFlow made, read by the numbers of its fields. */
record Message(Slice bytes) {
  Message(byte[] bytes) {
    this(new Slice(bytes));
  }

  /** Every occurrence of a length-delimited field. */
  List<Message> all(int field) {
    List<Message> found = new ArrayList<>();
    for (WireReader fields = reader(); fields.next(); ) {
      if (fields.is(field, WireReader.DELIMITED)) {
        found.add(new Message(fields.value()));
      }
    }
    return found;
  }

  /** A field that is not repeated; empty if it is absent. */
  Message get(int field) {
    List<Message> all = all(field);
    return all.isEmpty() ? new Message(Slice.EMPTY) : all.get(all.size() - 1);
  }

  String text(int field) {
    return get(field).bytes.text();
  }

  /** The values of a packed field of varints. */
  List<Long> packed(int field) {
    List<Long> values = new ArrayList<>();
    for (WireReader run = get(field).reader(); run.hasMore(); ) {
      values.add(run.varint());
    }
    return values;
  }

  private WireReader reader() {
    return new WireReader(TensorException::new).over(bytes.bytes(), bytes.start(), bytes.end());
  }
}
