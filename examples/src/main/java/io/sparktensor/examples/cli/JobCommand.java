package io.sparktensor.examples.cli;

import io.sparktensor.examples.BatchFeatures;
import io.sparktensor.examples.PaddedTokens;
import io.sparktensor.examples.StreamingExport;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Runs an example job for those who have no spark-submit. */
@Command(name = "job", description = "Runs one of the example jobs.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class JobCommand implements Callable<Integer> {
  /** Named as the classes are, which is what users type. */
  enum Job {
    BatchFeatures,
    PaddedTokens,
    StreamingExport
  }

  @ParentCommand Main main;

  @Parameters(index = "0", paramLabel = "NAME", description = "One of ${COMPLETION-CANDIDATES}.")
  Job job;

  @Parameters(index = "1", paramLabel = "OUTPUT", description = "The folder to write.")
  Path output;

  @Override
  public Integer call() throws Exception {
    SparkSession spark = main.spark();
    String folder = output.toAbsolutePath().toString();
    switch (job) {
      case BatchFeatures -> BatchFeatures.run(spark, folder);
      case PaddedTokens -> PaddedTokens.run(spark, folder);
      case StreamingExport -> StreamingExport.run(spark, folder);
    }
    return 0;
  }
}
