package io.sparktensor.tensor;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;

/** One short line for people: kind, dtype, shape and the first values. */
final class Summary {
  private static final int MAX_VALUES = 12;
  private static final int MAX_STRING_LENGTH = 24;

  private final StringBuilder text = new StringBuilder();
  private int valuesLeft = MAX_VALUES;

  private Summary(String kind, DType dtype, Object shape) {
    text.append(kind).append(' ').append(dtype).append(' ').append(shape).append(": ");
  }

  static String of(Tensor tensor) {
    Summary summary = new Summary("dense", tensor.dtype(), tensor.shape());
    summary.add(tensor);
    return summary.text.toString();
  }

  static String of(RaggedTensorValue ragged) {
    Summary summary = new Summary("ragged", ragged.dtype(), ragged.shape());
    summary.add(ragged.toList());
    return summary.text.toString();
  }

  static String of(String kind, TensorList list) {
    Summary summary =
        new Summary(kind, list.elementDType(), list.size() + " x " + list.elementShape());
    summary.addRow(list.size(), i -> list.isSet(i) ? list.get(i) : Optional.empty());
    return summary.text.toString();
  }

  private void add(Object value) {
    if (value instanceof Tensor tensor) {
      if (!tensor.lease().map(Tensor.Lease::isOpen).orElse(true)) {
        addValue("closed");
      } else {
        add(tensor.shape().rank() == 0 ? tensor.toList().get(0) : tensor.toList());
      }
    } else if (value instanceof NestedLists row) {
      addRow(row.length(), row::get);
    } else if (value instanceof List<?> parts) {
      String imaginary = parts.get(1).toString();
      addValue(parts.get(0) + (imaginary.startsWith("-") ? "" : "+") + imaginary + "j");
    } else if (value instanceof String string) {
      addValue(quote(string));
    } else if (value instanceof ByteBuffer bytes) {
      addValue("<" + bytes.remaining() + " bytes>");
    } else {
      addValue(value instanceof Optional ? "unset" : value.toString());
    }
  }

  private void addRow(long length, IntFunction<Object> entries) {
    if (length == 0) {
      addValue("[]");
      return;
    }
    text.append('[');
    for (int i = 0; i < length; i++) {
      text.append(i == 0 ? "" : ", ");
      if (valuesLeft == 0) {
        text.append("...");
        break;
      }
      add(entries.apply(i));
    }
    text.append(']');
  }

  private void addValue(String value) {
    text.append(value);
    valuesLeft--;
  }

  private static String quote(String string) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int c : string.codePoints().limit(MAX_STRING_LENGTH).toArray()) {
      if (Character.isISOControl(c)) {
        quoted.append(String.format(Locale.ROOT, "\\x%02x", c));
      } else {
        quoted.append(c == '"' || c == '\\' ? "\\" : "").appendCodePoint(c);
      }
    }
    boolean cut = string.codePointCount(0, string.length()) > MAX_STRING_LENGTH;
    return quoted.append(cut ? "...\"" : "\"").toString();
  }
}
