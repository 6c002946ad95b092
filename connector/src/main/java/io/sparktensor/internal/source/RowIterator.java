package io.sparktensor.internal.source;

import io.sparktensor.internal.convert.ColumnView;
import io.sparktensor.internal.spark.SparkCompat;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection$;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;

/** The rows of our scan's batches, as the unsafe rows that Spark needs. */
final class RowIterator extends AbstractIterator<InternalRow> implements Closeable {
  private final scala.collection.Iterator<ColumnarBatch> batches;
  private final UnsafeProjection toUnsafe;

  /** The columns whose arrays are taken as blocks, from a second row beside the batch's. */
  private final int[] blockColumns;

  private final GenericInternalRow blocks;
  private final JoinedRow joined = new JoinedRow();
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private int rows;
  private int row;

  RowIterator(scala.collection.Iterator<ColumnarBatch> batches, StructType... schemas) {
    DataType[] types =
        Stream.of(schemas)
            .flatMap(schema -> Arrays.stream(schema.fields()))
            .map(StructField::dataType)
            .toArray(DataType[]::new);
    this.batches = batches;
    this.blockColumns =
        IntStream.range(0, types.length).filter(i -> ColumnView.hasBlocks(types[i])).toArray();
    this.blocks = new GenericInternalRow(blockColumns.length);
    List<BoundReference> fields = new ArrayList<>();
    for (int i = 0; i < types.length; i++) {
      int block = Arrays.binarySearch(blockColumns, i);
      fields.add(new BoundReference(block < 0 ? i : types.length + block, types[i], true));
    }
    this.toUnsafe =
        (UnsafeProjection)
            SparkCompat.invoke(UnsafeProjection$.MODULE$, "create", SparkCompat.seq(fields));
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
      batch = batches.next();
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
    for (int i = 0; i < blockColumns.length; i++) {
      blocks.update(i, ((ColumnView) batch.column(blockColumns[i])).getBlock(row));
    }
    InternalRow values = batch.getRow(row++);
    return toUnsafe.apply(blockColumns.length == 0 ? values : joined.apply(values, blocks));
  }

  @Override
  public void close() {
    row = rows;
    if (batches instanceof BatchIterator file) {
      file.close();
    }
  }
}
