package io.sparktensor.internal.convert;

import io.sparktensor.internal.spark.SparkCompat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Has Spark make rows of any types, and gives it each array of numbers as one block. */
public final class ProjectedRows implements BatchRows {
  private final UnsafeProjection toUnsafe;

  /** The columns whose arrays are taken as blocks, from a second row beside the batch's. */
  private final int[] blockColumns;

  private final GenericInternalRow blocks;
  private final JoinedRow joined = new JoinedRow();
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);

  public ProjectedRows(DataType[] types) {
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

  @Override
  public void over(ColumnarBatch next) {
    batch = next;
  }

  @Override
  public UnsafeRow get(int index) {
    for (int i = 0; i < blockColumns.length; i++) {
      blocks.update(i, ((ColumnView) batch.column(blockColumns[i])).getBlock(index));
    }
    InternalRow values = batch.getRow(index);
    return toUnsafe.apply(blockColumns.length == 0 ? values : joined.apply(values, blocks));
  }
}
