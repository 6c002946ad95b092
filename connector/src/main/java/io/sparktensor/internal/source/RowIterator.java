package io.sparktensor.internal.source;

import io.sparktensor.internal.convert.BatchRows;
import io.sparktensor.internal.convert.FlatRows;
import io.sparktensor.internal.convert.ProjectedRows;
import java.io.Closeable;
import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;

/** The rows of our scan's batches, as the unsafe rows that Spark needs. */
final class RowIterator extends AbstractIterator<InternalRow> implements Closeable {
  private final scala.collection.Iterator<ColumnarBatch> batches;
  private final BatchRows maker;
  private int rows;
  private int row;

  /** With {@code flat}, all vectors must be our own, and {@linkplain FlatRows#suits suit}. */
  RowIterator(
      scala.collection.Iterator<ColumnarBatch> batches, boolean flat, StructType... schemas) {
    DataType[] types =
        Stream.of(schemas)
            .flatMap(schema -> Arrays.stream(schema.fields()))
            .map(StructField::dataType)
            .toArray(DataType[]::new);
    this.batches = batches;
    this.maker = flat ? new FlatRows(types.length) : new ProjectedRows(types);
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
    if (row == rows && batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      maker.over(batch);
      rows = batch.numRows();
      row = 0;
    }
    return row < rows;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return maker.get(row++);
  }

  @Override
  public void close() {
    row = rows;
    if (batches instanceof BatchIterator file) {
      file.close();
    }
  }
}
