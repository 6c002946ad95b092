package io.sparktensor.internal.predict;

import io.sparktensor.internal.device.Model;
import io.sparktensor.internal.device.Signature;
import io.sparktensor.internal.device.Signature.Port;
import io.sparktensor.internal.placement.DeviceSetting;
import io.sparktensor.tensor.DType;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.TensorException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** The model that a call runs, and where, as they were when the query was analyzed. */
public final class PlannedModel implements Serializable {
  private static final long serialVersionUID = 1L;

  final ModelVersion version;
  final Signature signature;
  final PredictOptions options;
  final long maxBytes;
  private final DeviceSetting device = DeviceSetting.current();
  private final Broadcast<SerializableConfiguration> hadoop;

  /** Reads a model's signature on the driver, or throws a TensorException. */
  public PlannedModel(String path, Map<String, String> given, long maxBytes) {
    SparkSession spark = SparkSession.active();
    Configuration conf = spark.sessionState().newHadoopConf();
    ModelFolder.Snapshot snapshot = new ModelFolder(path, conf).snapshot(maxBytes);
    this.version = snapshot.version();
    this.options = PredictOptions.parse(given);
    this.signature = Signatures.find(version.path(), snapshot.graphFile(), options);
    this.maxBytes = maxBytes;
    showingSignature(() -> check(given));
    this.hadoop =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(conf));
  }

  private Signature check(Map<String, String> given) {
    options.check(given);
    if (signature.inputs().isEmpty() || signature.outputs().isEmpty()) {
      throw ModelErrors.nothingInOrOut();
    }
    signature.inputs().forEach(input -> check("input", input));
    for (Port output : signature.outputs()) {
      check("output", output);
      if (!output.shape().hasRank()) {
        throw ModelErrors.unknownRank(output);
      }
    }
    return signature;
  }

  private static void check(String role, Port port) {
    Shape shape = port.shape();
    if (port.dtype().kind() == DType.Kind.OPAQUE) {
      throw ModelErrors.notDense(role, port);
    } else if (shape.hasRank() && (shape.rank() == 0 || shape.dim(0) != Shape.UNKNOWN_DIM)) {
      throw ModelErrors.noBatchDimension(role, port);
    }
  }

  /** Does a step of planning, and adds the signature to its refusal. */
  <T> T showingSignature(Supplier<T> step) {
    try {
      return step.get();
    } catch (TensorException refusal) {
      throw ModelErrors.withSignature(refusal, version.path(), signature);
    }
  }

  /** Returns a hold on the executor's copy for the calling task's device, loading it if need be. */
  ModelCache.Lease acquire() {
    Model.Host host = device.modelHost();
    // A local Spark that is stopped takes the copy of the files with it.
    return ModelCache.OF_EXECUTOR.acquire(
        List.of(version, options.tags(), host, SparkEnv.get()),
        () -> new LocalModel(version, hadoop.value().value(), options.tags(), host));
  }
}
