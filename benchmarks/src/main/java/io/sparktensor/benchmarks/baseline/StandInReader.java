package io.sparktensor.benchmarks.baseline;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;

/** Parses an {@code Example} for each record, into one reused row. No value is boxed. */
final class StandInReader implements Iterator<InternalRow> {
  private interface Setter extends Consumer<Feature> {}

  private final String[] names;
  private final InternalRow row;
  private final Setter[] setters;
  private final DataInputStream in;
  private final MaskedCrc crc = new MaskedCrc();
  private final ByteBuffer header = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
  private @Nullable Example next;

  StandInReader(Path path, StructType schema, Configuration hadoop) {
    this.names = schema.fieldNames();
    this.row = new SpecificInternalRow(schema);
    this.setters =
        IntStream.range(0, names.length)
            .mapToObj(i -> setter(schema.apply(i).dataType(), i))
            .toArray(Setter[]::new);
    this.in =
        new DataInputStream(
            new BufferedInputStream(open(path, hadoop), StandInFormat.BUFFER_BYTES));
    this.next = read();
  }

  /** Passes over Hadoop's {@code .crc} side file, as our reader does. */
  private static InputStream open(Path path, Configuration hadoop) {
    try {
      FileSystem files = path.getFileSystem(hadoop);
      InputStream file =
          (files instanceof LocalFileSystem local ? local.getRaw() : files).open(path);
      TaskContext.get()
          .addTaskCompletionListener((TaskCompletionListener) task -> IOUtils.closeStream(file));
      CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(path);
      return codec == null ? file : codec.createInputStream(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean hasNext() {
    return next != null;
  }

  @Override
  public InternalRow next() {
    if (next == null) {
      throw new NoSuchElementException();
    }
    Map<String, Feature> features = next.getFeatures().getFeatureMap();
    for (int i = 0; i < names.length; i++) {
      Feature feature = features.get(names[i]);
      if (feature == null) {
        row.setNullAt(i);
      } else {
        setters[i].accept(feature);
      }
    }
    next = read();
    return row;
  }

  private @Nullable Example read() {
    try {
      if (in.readNBytes(header.array(), 0, header.capacity()) == 0) {
        return null;
      }
      verify(header.getInt(8), header.array(), 8);
      byte[] record = new byte[Math.toIntExact(header.getLong(0))];
      in.readFully(record);
      verify(Integer.reverseBytes(in.readInt()), record, record.length);
      return Example.parseFrom(record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void verify(int checksum, byte[] bytes, int length) throws IOException {
    if (checksum != crc.of(bytes, length)) {
      throw new IOException("Wrong checksum");
    }
  }

  private Setter setter(DataType type, int column) {
    return switch (type.simpleString()) {
      case "int" -> f -> row.setInt(column, (int) f.getInt64List().getValue(0));
      case "bigint" -> f -> row.setLong(column, f.getInt64List().getValue(0));
      case "float" -> f -> row.setFloat(column, f.getFloatList().getValue(0));
      case "string" -> f -> row.update(column, UTF8String.fromBytes(bytes(f)));
      case "binary" -> f -> row.update(column, bytes(f));
      case "array<int>" -> f -> row.update(column, ints(f.getInt64List()));
      case "array<float>" -> f -> row.update(column, floats(f.getFloatList()));
      default -> throw new IllegalArgumentException("No workload has a column of " + type);
    };
  }

  private static byte[] bytes(Feature feature) {
    return feature.getBytesList().getValue(0).toByteArray();
  }

  private static UnsafeArrayData ints(Int64List list) {
    int[] values = new int[list.getValueCount()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (int) list.getValue(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(values);
  }

  private static UnsafeArrayData floats(FloatList list) {
    float[] values = new float[list.getValueCount()];
    for (int i = 0; i < values.length; i++) {
      values[i] = list.getValue(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(values);
  }
}
