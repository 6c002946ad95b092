package io.sparktensor.internal.parquet;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.InputFile;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** Opens a part of a Parquet file, in a task, and decides who decodes its arrays. */
final class ArrayReaderFactory extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(ArrayReaderFactory.class);

  private final StructType wanted;

  @SuppressWarnings("serial") // Spark's functions are serializable.
  private final Function1<PartitionedFile, Iterator<InternalRow>> whole;

  @SuppressWarnings("serial")
  private final Function1<PartitionedFile, Iterator<InternalRow>> others;

  private final PushedFilters filters;
  private final long minFileBytes;
  private final Broadcast<SerializableConfiguration> hadoop;

  /**
   * @param whole Spark's reader of all that is wanted
   * @param others its reader of each row's index, and of the columns that are no arrays of numbers
   * @param minFileBytes below which a file is not worth opening twice
   */
  ArrayReaderFactory(
      StructType wanted,
      Function1<PartitionedFile, Iterator<InternalRow>> whole,
      Function1<PartitionedFile, Iterator<InternalRow>> others,
      PushedFilters filters,
      long minFileBytes,
      Broadcast<SerializableConfiguration> hadoop) {
    this.wanted = wanted;
    this.whole = whole;
    this.others = others;
    this.filters = filters;
    this.minFileBytes = minFileBytes;
    this.hadoop = hadoop;
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's scan takes batches through an iterator of rows.
  public Iterator<InternalRow> apply(PartitionedFile part) {
    if (part.fileSize() < minFileBytes) {
      return whole.apply(part);
    }
    StructField[] fields = wanted.fields();
    int[] places =
        IntStream.range(0, fields.length).filter(i -> ArrayColumns.suits(fields[i])).toArray();
    ParquetFileReader reader = null;
    try {
      InputFile file = HadoopInputFile.fromPath(part.toPath(), hadoop.value().value());
      SnappyPages codecs = new SnappyPages(HadoopCodecs.newFactory(hadoop.value().value(), 0));
      reader = ParquetFileReader.open(file, optionsFor(part).withCodecFactory(codecs).build());
      Optional<ArrayFile> arrays =
          ArrayFile.of(reader, IntStream.of(places).mapToObj(i -> fields[i]).toList());
      if (arrays.isPresent() && !skipsPages(part, file, reader)) {
        Iterator<?> batches = new JoinedBatches(others.apply(part), arrays.get(), places);
        reader = null;
        return (Iterator<InternalRow>) batches;
      }
    } catch (IOException | RuntimeException e) {
      // Spark may be able to read it, and otherwise has its own errors and settings for that.
      LOG.info("Spark is left to read the arrays of {}: {}", part.toPath(), e.toString());
    } finally {
      IOUtils.cleanupWithLogger(LOG, reader);
    }
    return whole.apply(part);
  }

  /** Whether the filters spare Spark some pages of a row group, which is read whole here. */
  private boolean skipsPages(PartitionedFile part, InputFile file, ParquetFileReader reader)
      throws IOException {
    Optional<FilterPredicate> predicate = filters.predicateFor(reader.getFileMetaData());
    if (predicate.isEmpty()) {
      return false;
    }
    ParquetReadOptions options =
        optionsFor(part)
            .withRecordFilter(FilterCompat.get(predicate.get()))
            .useDictionaryFilter(false)
            .useBloomFilter(false)
            .build();
    try (ParquetFileReader filtered = ParquetFileReader.open(file, options)) {
      return filtered.getFilteredRecordCount() < filtered.getRecordCount();
    }
  }

  private ParquetReadOptions.Builder optionsFor(PartitionedFile part) {
    return HadoopReadOptions.builder(hadoop.value().value(), part.toPath())
        .withRange(part.start(), part.start() + part.length());
  }
}
