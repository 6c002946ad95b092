package io.sparktensor.internal.sql;

import io.sparktensor.internal.convert.ColumnView;
import io.sparktensor.internal.leaf.MalformedRecordException;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.options.ReadMode;
import io.sparktensor.internal.record.RecordDecoder;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import io.sparktensor.internal.spark.TaskOwned;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The kernel of {@code from_example}: the data source's decoder, a record at a time. */
final class FromExample implements Kernel.Stateful {
  private static final long serialVersionUID = 1L;

  private final StructType wanted;
  private final ReadRequest request;
  private final TaskOwned<RecordDecoder> owned;
  private transient @Nullable UnsafeProjection toUnsafe;

  FromExample(StructType wanted, ReadRequest request) {
    this.wanted = wanted;
    this.owned = new TaskOwned<>(memory -> new RecordDecoder(request, memory));
    this.request = request;
  }

  @Override
  public FromExample fresh() {
    return new FromExample(wanted, request);
  }

  @Override
  public boolean givesNull() {
    return request.options().read().mode() != ReadMode.FAILFAST;
  }

  @Override
  public @Nullable Object call(Object[] arguments) {
    return owned.<@Nullable Object>use(decoder -> read(decoder, (byte[]) arguments[0]));
  }

  private @Nullable Object read(RecordDecoder decoder, byte[] bytes) {
    try {
      decode(decoder, bytes);
    } catch (MalformedRecordException e) {
      if (givesNull()) {
        return null;
      }
      throw ExampleErrors.malformed(e);
    }
    if (toUnsafe == null) {
      toUnsafe = UnsafeProjection.create(wanted);
    }
    ColumnVector[] columns = ColumnView.of(wanted, decoder.columns()).toArray(ColumnVector[]::new);
    return toUnsafe.apply(new ColumnarBatch(columns, 1).getRow(0)).copy();
  }

  /**
   * Each record is by itself: its own schema decodes it if it has one, and otherwise the options.
   */
  private static void decode(RecordDecoder decoder, byte[] record) {
    Envelope envelope = new Envelope();
    envelope.open(record, 0, record.length);
    EmbeddedSchema embedded = envelope.embeddedSchema();
    if (embedded != null && embedded.rows() > 0) {
      throw ExampleErrors.manyRows(embedded.rows());
    }
    decoder.clear();
    decoder.useLayout(embedded == null ? null : embedded.layout());
    decoder.add(record, 0, record.length);
  }
}
