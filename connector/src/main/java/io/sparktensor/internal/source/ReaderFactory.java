package io.sparktensor.internal.source;

import io.sparktensor.internal.hadoop.HadoopFile;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.spark.SparkCompat;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** Opens a part of a file, in a task. */
final class ReaderFactory extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ReadRequest request;
  private final StructType wanted;
  private final StructType partitionSchema;
  private final boolean batches;
  private final Broadcast<SerializableConfiguration> hadoop;

  ReaderFactory(
      ReadRequest request,
      StructType wanted,
      StructType partitionSchema,
      boolean batches,
      Broadcast<SerializableConfiguration> hadoop) {
    this.request = request;
    this.wanted = wanted;
    this.partitionSchema = partitionSchema;
    this.batches = batches;
    this.hadoop = hadoop;
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's scan takes batches through an iterator of rows.
  public Iterator<InternalRow> apply(PartitionedFile part) {
    BatchIterator read;
    try {
      read = new BatchIterator(part, hadoop.value().value(), request, wanted, partitionSchema);
    } catch (IOException | UncheckedIOException e) {
      throw SparkCompat.<RuntimeException>rethrow(HadoopFile.unwrapped(e));
    }
    // The scan closes its iterator when the task ends, after any thread that is reading from it has
    // stopped. With these settings it may wrap the iterator in one that does not pass that on.
    TaskContext task = TaskContext.get();
    if (task != null
        && (request.settings().ignoreCorruptFiles() || request.settings().ignoreMissingFiles())) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> read.close());
    }
    Iterator<?> result = batches ? read : new RowIterator(read, wanted, partitionSchema);
    return (Iterator<InternalRow>) result;
  }
}
