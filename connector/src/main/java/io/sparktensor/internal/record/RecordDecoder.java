package io.sparktensor.internal.record;

import io.sparktensor.internal.leaf.DecodeErrors;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.options.RecordType;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import io.sparktensor.internal.record.example.Envelope;
import io.sparktensor.internal.vector.Column;
import io.sparktensor.internal.vector.ColumnMemory;
import io.sparktensor.internal.vector.Table;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends the rows of records to columns. */
public final class RecordDecoder implements RecordScan.Consumer {
  private final ReadRequest request;
  private final boolean raw;

  private final Table table;
  private final List<Column> columns;

  private final Envelope envelope = new Envelope();

  /** The plan for the file's own layout; null until that is known. */
  private @Nullable ReadPlan filePlan;

  private @Nullable ReadPlan lastPlan;
  private @Nullable ReadPlan planByOptions;
  private boolean layoutIsShared;
  private int rows;

  public RecordDecoder(ReadRequest request, ColumnMemory memory) {
    this.request = request;
    this.raw = request.options().recordType() == RecordType.BYTE_ARRAY;
    this.table = new Table(request.wanted(), memory);
    this.columns = table.columns();
  }

  /**
   * Drops the rows, and reads the next of a scan that hands its records to this. If that throws,
   * the rows before the failure are kept.
   */
  public void load(RecordScan scan, long maxBytes) {
    clear();
    int maxRows = request.options().read().batchSize();
    boolean more = true;
    while (more && rows < maxRows && (rows == 0 || table.byteSize(rows) < maxBytes)) {
      more = scan.step();
    }
  }

  /** One for each wanted column. They are reused from batch to batch. */
  public List<Column> columns() {
    return columns;
  }

  public int rows() {
    return rows;
  }

  public void clear() {
    table.truncate(0);
    rows = 0;
  }

  /** Sets the layout of the records to come: an embedded one, or with null, the options'. */
  @Override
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
  @Override
  public void add(byte[] bytes, int start, int end) {
    try {
      rows += raw ? addRaw(bytes, start, end, false) : addExample(bytes, start, end);
    } catch (RuntimeException e) {
      table.truncate(rows);
      throw e;
    }
  }

  /** Appends a row of nulls, but for the bytes in the corrupt record column. */
  @Override
  public void addMalformed(byte[] bytes, int start, int end) {
    rows += addRaw(bytes, start, end, true);
  }

  private int addRaw(byte[] bytes, int start, int end, boolean corrupt) {
    for (int i = 0; i < columns.size(); i++) {
      if (request.settings().isCorruptColumn(request.wanted().names().get(i)) == corrupt) {
        columns.get(i).addBytes(bytes, start, end - start);
      } else {
        columns.get(i).addNull();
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
        && filePlan.layoutJson != null
        && !embedded.layout().equals(filePlan.layoutJson)) {
      if (layoutIsShared) {
        throw DecodeErrors.joinedAndSplit();
      }
      filePlan = planFor(embedded.layout());
    }
    // A record of many rows always speaks for itself, wherever a tool has moved it.
    boolean many = embedded != null && embedded.rows() > 0;
    ReadPlan plan = embedded != null && many ? planFor(embedded.layout()) : filePlan;
    if (plan.isBatch != many) {
      throw DecodeErrors.notLikeTheRest(plan.isBatch);
    }
    int count = embedded != null && many ? embedded.rows() : 1;
    if (!plan.read(envelope, rows, count)) {
      planByOptions = planByOptions != null ? planByOptions : new ReadPlan(request, null, columns);
      planByOptions.read(envelope, rows, count);
    }
    return count;
  }

  private ReadPlan planFor(@Nullable String json) {
    if (lastPlan == null || !Objects.equals(lastPlan.layoutJson, json)) {
      lastPlan = new ReadPlan(request, json, columns);
    }
    return lastPlan;
  }
}
