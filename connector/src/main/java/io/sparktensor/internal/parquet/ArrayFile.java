package io.sparktensor.internal.parquet;

import io.sparktensor.internal.memory.NoMemoryError;
import io.sparktensor.tensor.TensorException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The arrays of numbers in a part of a Parquet file, for the rows that are asked for by index. */
final class ArrayFile implements Closeable {
  /** With fewer in the average row, its index costs more than its arrays save. */
  private static final int MIN_ELEMENTS = 8;

  private final ParquetFileReader reader;
  private final List<StructField> fields;
  private final List<ColumnDescriptor> columns;
  private final List<WritableColumnVector> vectors;
  private final List<ArrayChunk> chunks = new ArrayList<>();

  private int group = -1;

  /** The indices in the file of the row that the chunks have next, and of the one after them. */
  private long next;

  private long end;

  private ArrayFile(
      ParquetFileReader reader, List<StructField> fields, List<ColumnDescriptor> columns) {
    this.reader = reader;
    this.fields = fields;
    this.columns = columns;
    this.vectors = newVectors();
  }

  /** Takes over the reader if all the fields can be decoded here, and it pays. */
  static Optional<ArrayFile> of(ParquetFileReader reader, List<StructField> fields) {
    MessageType schema = reader.getFileMetaData().getSchema();
    List<ColumnDescriptor> columns =
        fields.stream().flatMap(field -> ArrayColumns.find(field, schema).stream()).toList();
    List<String> names = fields.stream().map(StructField::name).toList();
    List<ColumnChunkMetaData> chunks =
        reader.getRowGroups().stream()
            .flatMap(rows -> rows.getColumns().stream())
            .filter(chunk -> names.contains(chunk.getPath().toArray()[0]))
            .toList();
    String indexName = ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME();
    if (columns.size() < fields.size()
        || !ArrayColumns.named(indexName, schema).isEmpty()
        || reader.getRowGroups().stream().anyMatch(rows -> rows.getRowIndexOffset() < 0)
        || !chunks.stream().allMatch(chunk -> Numbers.decodes(chunk.getEncodings()))
        || chunks.stream().mapToLong(ColumnChunkMetaData::getValueCount).sum()
            < MIN_ELEMENTS * reader.getRecordCount()) {
      return Optional.empty();
    }
    reader.setRequestedSchema(
        new MessageType(schema.getName(), names.stream().map(schema::getType).toList()));
    return Optional.of(new ArrayFile(reader, fields, columns));
  }

  private List<WritableColumnVector> newVectors() {
    return fields.stream()
        .<WritableColumnVector>map(field -> new OnHeapColumnVector(1, field.dataType()))
        .toList();
  }

  /** A vector for each field, which every {@link #read} fills anew. */
  List<? extends ColumnVector> vectors() {
    return vectors;
  }

  /** Reads the rows with these indices in the file. They only go up, also from call to call. */
  void read(ColumnVector indices, int rows) throws IOException {
    vectors.forEach(WritableColumnVector::reset);
    for (int from = 0, count; from < rows; from += count) {
      seek(indices.getLong(from));
      count = 1;
      while (from + count < rows
          && next + count < end
          && indices.getLong(from + count) == next + count) {
        count++;
      }
      readNext(count, vectors);
    }
  }

  private void seek(long row) throws IOException {
    if (row >= end) {
      openGroupOf(row);
    }
    if (row < next) {
      throw new IllegalStateException("Row " + row + " of " + reader.getFile() + " is out of turn");
    }
    while (next < row) {
      readNext((int) Math.min(row - next, 64), newVectors());
    }
  }

  private void openGroupOf(long row) throws IOException {
    while (row >= end) {
      BlockMetaData rows = reader.getRowGroups().get(++group);
      next = rows.getRowIndexOffset();
      end = next + rows.getRowCount();
    }
    chunks.clear(); // First, so that two row groups are never held.
    PageReadStore pages = reader.readRowGroup(group);
    forEachColumn(
        i -> chunks.add(new ArrayChunk(columns.get(i), pages.getPageReader(columns.get(i)))));
  }

  private void readNext(int rows, List<WritableColumnVector> into) throws IOException {
    forEachColumn(i -> chunks.get(i).read(rows, into.get(i)));
    next += rows;
  }

  private interface Step {
    void take(int column) throws IOException;
  }

  private void forEachColumn(Step step) throws IOException {
    for (int i = 0; i < columns.size(); i++) {
      try {
        step.take(i);
      } catch (ParquetDecodingException | EOFException e) {
        throw new TensorException(
            "Column `%s` of %s is damaged at or after row %d: %s. Write the file again, or set spark.sql.files.ignoreCorruptFiles to skip the rest of it."
                .formatted(fields.get(i).name(), reader.getFile(), next, e.getMessage()),
            e);
      } catch (NoMemoryError e) {
        throw e.inColumn(fields.get(i).name());
      }
    }
  }

  @Override
  public void close() throws IOException {
    chunks.clear();
    reader.close();
  }
}
