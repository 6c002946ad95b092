package io.sparktensor.internal.parquet;

import io.sparktensor.internal.spark.SparkCompat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFilters;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import scala.Option;

/**
 * The predicate that Spark gives Parquet for a scan's filters. It only decides who reads a file, so
 * no row depends on its being the same.
 */
final class PushedFilters implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Filter[] filters;
  private final int maxInValues;
  private final boolean caseSensitive;

  PushedFilters(List<Filter> filters, SQLConf settings) {
    this.filters =
        settings.parquetFilterPushDown() ? filters.toArray(Filter[]::new) : new Filter[0];
    this.maxInValues = settings.parquetFilterPushDownInFilterThreshold();
    this.caseSensitive = settings.caseSensitiveAnalysis();
  }

  Optional<FilterPredicate> predicateFor(FileMetaData file) {
    if (filters.length == 0) {
      return Optional.empty();
    }
    Object calendar =
        DataSourceUtils.datetimeRebaseSpec(file.getKeyValueMetaData()::get, "CORRECTED");
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                file.getSchema(), true, true, true, true, maxInValues, caseSensitive, calendar));
    if (ParquetFilters.class.getConstructors()[0].getParameterCount() > arguments.size()) {
      arguments.add(Option.empty()); // Spark 4.3 also takes a schema of variants.
    }
    ParquetFilters sparks = SparkCompat.construct(ParquetFilters.class, arguments.toArray());
    return Arrays.stream(filters)
        .map(sparks::createFilter)
        .filter(Option::isDefined)
        .map(Option::get)
        .reduce(FilterApi::and);
  }
}
