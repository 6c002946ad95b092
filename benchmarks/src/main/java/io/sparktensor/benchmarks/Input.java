package io.sparktensor.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/**
 * The first slices of a workload, kept as Parquet under a data folder from one run to the next.
 * More slices than it has repeat it.
 */
record Input(Path data, Workload workload, int slices) {

  /** Where the files made from inputs go. They never outlive a run, since the bundle may change. */
  static Path scratch(Path data) {
    return data.resolve("scratch");
  }

  long rows() {
    return slices * workload.rowsPerSlice();
  }

  /** The folder for a copy of these rows. */
  Path copy(String name) {
    return scratch(data).resolve(workload + "-" + slices + "-" + name);
  }

  void generateMissing(SparkSession spark) {
    for (int index = 0; index < slices; index++) {
      if (!Files.exists(slice(index).resolve("_SUCCESS"))) {
        System.err.println("Generating " + slice(index));
        workload
            .slice(spark, index)
            .write()
            .mode(SaveMode.Overwrite)
            .parquet(slice(index).toString());
      }
    }
  }

  /** The rows. The schema is given, so that no job for inferring it is measured. */
  Dataset<Row> read(SparkSession spark) {
    String[] paths = folders().toArray(String[]::new);
    return spark.read().schema(workload.slice(spark, 0).schema()).parquet(paths);
  }

  /** The folder of each slice. */
  List<String> folders() {
    return IntStream.range(0, slices).mapToObj(i -> slice(i).toString()).toList();
  }

  private Path slice(int index) {
    return data.resolve("input")
        .resolve(workload.toString())
        .resolve(Integer.toString(index % Workload.SLICES));
  }
}
