package io.sparktensor.internal.sql;

import io.sparktensor.internal.decode.ReadRequest;
import io.sparktensor.internal.decode.RecordDecoder;
import io.sparktensor.internal.layout.ReadMode;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import io.sparktensor.internal.record.example.MalformedRecordException;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The kernel of {@code from_example}: the data source's decoder, a record at a time. */
final class FromExample extends OwningKernel<RecordDecoder> {
  private static final long serialVersionUID = 1L;

  private final ReadRequest request;
  private transient @Nullable UnsafeProjection toUnsafe;

  FromExample(ReadRequest request) {
    this.request = request;
  }

  @Override
  public FromExample fresh() {
    return new FromExample(request);
  }

  @Override
  public boolean givesNull() {
    return request.options().mode() != ReadMode.FAILFAST;
  }

  @Override
  RecordDecoder open() {
    return new RecordDecoder(request);
  }

  @Override
  void close(RecordDecoder decoder) {
    decoder.close();
  }

  @Override
  @Nullable Object callWith(RecordDecoder decoder, Object bytes) {
    try {
      decode(decoder, (byte[]) bytes);
    } catch (MalformedRecordException e) {
      if (givesNull()) {
        return null;
      }
      throw ExampleErrors.malformed(e);
    }
    if (toUnsafe == null) {
      toUnsafe = UnsafeProjection.create(request.wanted());
    }
    ColumnVector[] columns = decoder.columns().toArray(ColumnVector[]::new);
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
