package io.sparktensor.internal.device;

import io.sparktensor.internal.protobuf.Slice;
import io.sparktensor.internal.protobuf.WireReader;
import io.sparktensor.internal.protobuf.WireWriter;
import io.sparktensor.tensor.TensorException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One of TensorFlow's protobuf messages, read by the numbers of its fields. If it is malformed,
 * reading throws a TensorException that says how.
 */
public record Message(Slice bytes) {
  public Message(byte[] bytes) {
    this(new Slice(bytes));
  }

  /** Every occurrence of a length-delimited field. */
  public List<Message> all(int field) {
    List<Message> found = new ArrayList<>();
    for (WireReader fields = reader(); fields.next(); ) {
      if (fields.is(field, WireReader.DELIMITED)) {
        found.add(new Message(fields.value()));
      }
    }
    return found;
  }

  /** A field that is not repeated; empty if it is absent. */
  public Message get(int field) {
    List<Message> all = all(field);
    return all.isEmpty() ? new Message(Slice.EMPTY) : all.get(all.size() - 1);
  }

  public String text(int field) {
    return get(field).bytes.text();
  }

  /** A varint field that is not repeated; 0 if it is absent. */
  public long number(int field) {
    long value = 0;
    for (WireReader fields = reader(); fields.next(); ) {
      value = fields.is(field, WireReader.VARINT) ? fields.number() : value;
    }
    return value;
  }

  /** The values of a packed field of varints. */
  public List<Long> packed(int field) {
    List<Long> values = new ArrayList<>();
    for (WireReader run = get(field).reader(); run.hasMore(); ) {
      values.add(run.varint());
    }
    return values;
  }

  /** This message, with other contents in each occurrence of a length-delimited field. */
  public byte[] changeAll(int field, Function<Message, byte[]> change) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    WireReader fields = reader();
    for (int start = fields.position(); fields.next(); start = fields.position()) {
      if (fields.is(field, WireReader.DELIMITED)) {
        out.writeBytes(WireWriter.field(field, change.apply(new Message(fields.value()))));
      } else {
        out.write(bytes.bytes(), start, fields.position() - start);
      }
    }
    return out.toByteArray();
  }

  /** This message, and then more fields. */
  public byte[] with(byte[]... fields) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes.bytes(), bytes.start(), bytes.length());
    for (byte[] field : fields) {
      out.writeBytes(field);
    }
    return out.toByteArray();
  }

  private WireReader reader() {
    return new WireReader(TensorException::new).over(bytes.bytes(), bytes.start(), bytes.end());
  }
}
