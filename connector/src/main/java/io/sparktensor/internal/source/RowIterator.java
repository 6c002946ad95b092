package io.sparktensor.internal.source;

import java.io.Closeable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.UserDefinedType;
import scala.collection.AbstractIterator;

/** The rows of batches, for a scan that is not columnar. Spark needs them as unsafe rows. */
final class RowIterator extends AbstractIterator<InternalRow> implements Closeable {
  private final BatchIterator batches;
  private final UnsafeProjection toUnsafe;
  private Iterator<InternalRow> rows = Collections.emptyIterator();

  RowIterator(BatchIterator batches, StructType data, StructType partitions) {
    this.batches = batches;
    this.toUnsafe =
        UnsafeProjection.create(
            Stream.of(data, partitions)
                .flatMap(schema -> Arrays.stream(schema.fields()))
                .map(StructField::dataType)
                .toArray(DataType[]::new));
  }

  /** Whether every supported Spark can take all of these types from column vectors. */
  static boolean suitsColumnarScan(StructType schema) {
    return Arrays.stream(schema.fields())
        .allMatch(field -> field.dataType() instanceof TimestampNTZType || suits(field.dataType()));
  }

  private static boolean suits(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> suits(field.dataType()));
    } else if (type instanceof ArrayType array) {
      return suits(array.elementType());
    } else if (type instanceof MapType map) {
      return suits(map.keyType()) && suits(map.valueType());
    }
    return !(type instanceof UserDefinedType
        || type instanceof NullType
        || type instanceof TimestampNTZType);
  }

  @Override
  public boolean hasNext() {
    if (!rows.hasNext() && batches.hasNext()) {
      rows = batches.next().rowIterator();
    }
    return rows.hasNext();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return toUnsafe.apply(rows.next());
  }

  @Override
  public void close() {
    rows = Collections.emptyIterator();
    batches.close();
  }
}
