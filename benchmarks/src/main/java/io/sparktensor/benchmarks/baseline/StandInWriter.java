package io.sparktensor.benchmarks.baseline;

import com.google.protobuf.UnsafeByteOperations;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;

/** Builds an {@code Example} for each row. Converters are chosen once, and no value is boxed. */
final class StandInWriter extends OutputWriter {
  private interface Converter extends Function<InternalRow, Feature> {}

  private final String path;
  private final String[] names;
  private final Converter[] converters;
  private final OutputStream out;
  private final MaskedCrc crc = new MaskedCrc();
  private final ByteBuffer frame = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);

  StandInWriter(String path, StructType schema, TaskAttemptContext context) {
    this.path = path;
    this.names = schema.fieldNames();
    this.converters =
        IntStream.range(0, names.length)
            .mapToObj(i -> converter(schema.apply(i).dataType(), i))
            .toArray(Converter[]::new);
    this.out =
        new BufferedOutputStream(
            CodecStreams.createOutputStream(context, new Path(path)), StandInFormat.BUFFER_BYTES);
  }

  @Override
  public void write(InternalRow row) {
    Features.Builder features = Features.newBuilder();
    for (int i = 0; i < names.length; i++) {
      if (!row.isNullAt(i)) {
        features.putFeature(names[i], converters[i].apply(row));
      }
    }
    byte[] record = Example.newBuilder().setFeatures(features).build().toByteArray();
    try {
      frame.putLong(0, record.length).putInt(8, crc.of(frame.array(), 8));
      out.write(frame.array());
      out.write(record);
      out.write(frame.putInt(0, crc.of(record, record.length)).array(), 0, 4);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String path() {
    return path;
  }

  private static Converter converter(DataType type, int column) {
    return switch (type.simpleString()) {
      case "int" -> row -> feature(Int64List.newBuilder().addValue(row.getInt(column)));
      case "bigint" -> row -> feature(Int64List.newBuilder().addValue(row.getLong(column)));
      case "float" -> row -> feature(FloatList.newBuilder().addValue(row.getFloat(column)));
      case "string" -> row -> feature(row.getUTF8String(column).getBytes());
      case "binary" -> row -> feature(row.getBinary(column));
      case "array<int>" -> row -> feature(row.getArray(column).toIntArray());
      case "array<float>" -> row -> feature(row.getArray(column).toFloatArray());
      default -> throw new IllegalArgumentException("No workload has a column of " + type);
    };
  }

  private static Feature feature(int[] values) {
    Int64List.Builder list = Int64List.newBuilder();
    for (int value : values) {
      list.addValue(value);
    }
    return feature(list);
  }

  private static Feature feature(float[] values) {
    FloatList.Builder list = FloatList.newBuilder();
    for (float value : values) {
      list.addValue(value);
    }
    return feature(list);
  }

  private static Feature feature(byte[] value) {
    BytesList.Builder list =
        BytesList.newBuilder().addValue(UnsafeByteOperations.unsafeWrap(value));
    return Feature.newBuilder().setBytesList(list).build();
  }

  private static Feature feature(Int64List.Builder list) {
    return Feature.newBuilder().setInt64List(list).build();
  }

  private static Feature feature(FloatList.Builder list) {
    return Feature.newBuilder().setFloatList(list).build();
  }
}
