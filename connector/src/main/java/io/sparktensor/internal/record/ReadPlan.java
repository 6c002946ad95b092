package io.sparktensor.internal.record;

import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.leaf.LeafSource;
import io.sparktensor.internal.leaf.ReadRequest;
import io.sparktensor.internal.leaf.RowReader;
import io.sparktensor.internal.options.ReadSettings;
import io.sparktensor.internal.options.RecordType;
import io.sparktensor.internal.record.batch.BatchLeaves;
import io.sparktensor.internal.record.example.CurrentRecord;
import io.sparktensor.internal.record.example.DescribedExamples;
import io.sparktensor.internal.record.example.Envelope;
import io.sparktensor.internal.record.example.ForeignExamples;
import io.sparktensor.internal.record.example.OrderedExamples;
import io.sparktensor.internal.vector.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the wanted columns are read from records of one layout. */
final class ReadPlan {
  /** Null for records that are as the options describe them. */
  final @Nullable String layoutJson;

  final boolean isBatch;
  private final boolean readsLists;
  private final boolean wantsNothing;
  private final CurrentRecord record;
  private final RowReader rows;

  /** Null unless the records are {@code Example}s in a known order. */
  final @Nullable OrderedExamples ordered;

  ReadPlan(ReadRequest request, @Nullable String layoutJson, List<Column> columns) {
    ReadSettings settings = request.settings();
    RecordLayout layout = layoutJson == null ? null : RecordLayout.fromJson(layoutJson);
    this.layoutJson = layoutJson;
    this.isBatch = layout != null && layout.recordType() == RecordType.BATCH;
    this.readsLists = layout != null || request.options().recordType() != RecordType.EXAMPLE;
    this.wantsNothing = columns.isEmpty();
    this.record =
        new CurrentRecord(layout == null ? settings::fold : key -> key, settings.maxTensorBytes());
    LeafSource source =
        layout == null
            ? new ForeignExamples(request, record)
            : isBatch
                ? new BatchLeaves(request, layout, record)
                : new DescribedExamples(request, layout, record);
    this.rows = new RowReader(request, source, columns);
    this.ordered =
        layout != null && layout.recordType() == RecordType.EXAMPLE && !wantsNothing
            ? new OrderedExamples(layout.keys(), record, rows.nodes())
            : null;
  }

  /**
   * Moves to a record of so many rows. Returns false if a wanted key shows that the layout is not
   * this record's.
   */
  boolean open(Envelope envelope, int count) {
    return wantsNothing || record.open(envelope, count, readsLists);
  }

  /** Appends the record's next rows, from {@code first} on, to columns of {@code index} rows. */
  void read(int index, int first, int count) {
    record.startAt(first);
    rows.read(index, count);
  }
}
