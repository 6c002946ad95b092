package io.sparktensor.internal.decode;

import io.sparktensor.internal.batch.Column;
import io.sparktensor.internal.batch.ColumnView;
import io.sparktensor.internal.batch.Columns;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Appends the rows of records to columns. It owns Arrow memory until it is closed. */
public final class RecordDecoder implements AutoCloseable {
  private final ReadRequest request;
  private final boolean raw;
  private final Columns memory = new Columns("decoded rows");
  private final Column[] columns;
  private final List<ColumnView> views;
  private final Envelope envelope = new Envelope();

  /** The plan for the file's own layout; null until that is known. */
  private @Nullable RowReader filePlan;

  private @Nullable RowReader lastPlan;
  private @Nullable RowReader planByOptions;
  private boolean layoutIsShared;
  private int rows;

  public RecordDecoder(ReadRequest request) {
    this.request = request;
    this.raw = request.options().recordType() == RecordType.BYTE_ARRAY;
    StructField[] fields = request.wanted().fields();
    columns = new Column[fields.length];
    Arrays.setAll(columns, i -> memory.add(fields[i].dataType()));
    views = Arrays.stream(columns).map(ColumnView::new).toList();
  }

  /** One for each wanted column. They are reused from batch to batch. */
  public List<ColumnView> columns() {
    return views;
  }

  public int rows() {
    return rows;
  }

  public long byteSize() {
    return memory.byteSize();
  }

  public void clear() {
    memory.truncate(0);
    rows = 0;
  }

  /** Sets the layout of the records to come: an embedded one, or with null, the options'. */
  public void useLayout(@Nullable String json) {
    if (!raw) {
      filePlan = planFor(json);
    }
  }

  /** Says that other tasks read later records with the file's first layout, so it cannot change. */
  public void shareLayout() {
    layoutIsShared = true;
  }

  /**
   * Appends a record's rows: all of them, or if it throws, none. Unless {@link #useLayout} was
   * called, the first record's layout decodes the rest, up to the start of another export that was
   * joined to it.
   *
   * @throws MalformedRecordException if this record does not parse, or does not fit the schema
   */
  public void add(byte[] bytes, int start, int end) {
    try {
      rows += raw ? addRaw(bytes, start, end, false) : addExample(bytes, start, end);
    } catch (RuntimeException e) {
      memory.truncate(rows);
      throw e;
    }
  }

  /** Appends a row of nulls, but for the bytes in the corrupt record column. */
  public void addMalformed(byte[] bytes, int start, int end) {
    rows += addRaw(bytes, start, end, true);
  }

  private int addRaw(byte[] bytes, int start, int end, boolean corrupt) {
    for (int i = 0; i < columns.length; i++) {
      if (request.settings().isCorruptColumn(request.wanted().fields()[i]) == corrupt) {
        columns[i].addBytes(bytes, start, end - start);
      } else {
        columns[i].addNull();
      }
    }
    return 1;
  }

  private int addExample(byte[] bytes, int start, int end) {
    envelope.open(bytes, start, end);
    EmbeddedSchema embedded = envelope.embeddedSchema();
    if (filePlan == null) {
      filePlan = planFor(embedded == null ? null : embedded.layout());
    } else if (embedded != null
        && embedded.rows() == 0
        && filePlan.layoutJson() != null
        && !embedded.layout().equals(filePlan.layoutJson())) {
      if (layoutIsShared) {
        throw DecodeErrors.joinedAndSplit();
      }
      filePlan = planFor(embedded.layout());
    }
    // A record of many rows always speaks for itself, wherever a tool has moved it.
    boolean many = embedded != null && embedded.rows() > 0;
    RowReader plan = embedded != null && many ? planFor(embedded.layout()) : filePlan;
    if (plan.isBatch() != many) {
      throw DecodeErrors.notLikeTheRest(plan.isBatch());
    }
    int count = embedded != null && many ? embedded.rows() : 1;
    if (!plan.read(envelope, rows, count)) {
      planByOptions = planByOptions != null ? planByOptions : new RowReader(request, null, columns);
      planByOptions.read(envelope, rows, count);
    }
    return count;
  }

  private RowReader planFor(@Nullable String json) {
    if (lastPlan == null || !Objects.equals(lastPlan.layoutJson(), json)) {
      lastPlan = new RowReader(request, json, columns);
    }
    return lastPlan;
  }

  @Override
  public void close() {
    memory.close();
  }
}
