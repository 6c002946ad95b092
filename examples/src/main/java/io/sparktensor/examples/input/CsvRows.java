package io.sparktensor.examples.input;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Parses a file in a Spark task. It takes the file's URI and partition values, and gives each row's
 * fields, as text, followed by those values.
 */
record CsvRows(CsvDialect dialect, boolean hasHeader) implements FlatMapFunction<Row, Row> {
  @Override
  public Iterator<Row> call(Row file) throws IOException {
    Object[] partition = IntStream.range(1, file.size()).mapToObj(file::get).toArray();
    CSVParser parser = dialect.parse(Path.of(URI.create(file.getString(0)).getPath()));
    TaskCompletionListener close = task -> IOUtils.closeQuietly(parser);
    TaskContext.get().addTaskCompletionListener(close);
    return parser.stream()
        .filter(dialect::isInTable)
        .skip(hasHeader ? 1 : 0)
        .map(record -> RowFactory.create(ArrayUtils.addAll(record.toList().toArray(), partition)))
        .iterator();
  }
}
