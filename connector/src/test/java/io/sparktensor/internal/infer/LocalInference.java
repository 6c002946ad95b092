package io.sparktensor.internal.infer;

import io.sparktensor.internal.container.RecordFile;
import io.sparktensor.internal.decode.ReadSettings;
import org.apache.spark.sql.types.StructType;

/** Inference as the data source does it, but in the calling thread, with no Spark job. */
public final class LocalInference {
  private LocalInference() {}

  public static StructType schemaOf(RecordFile file, ReadSettings settings) {
    Survey survey = new Survey();
    FileSurvey.run(file, settings, survey);
    return SchemaMerge.of(survey, settings);
  }
}
