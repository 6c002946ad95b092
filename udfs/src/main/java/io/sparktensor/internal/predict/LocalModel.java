package io.sparktensor.internal.predict;

import io.sparktensor.internal.device.Model;
import io.sparktensor.internal.device.Signature;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.SparkEnv;
import org.slf4j.LoggerFactory;

/** A model and the executor's copy of its files, which stays since ops may read assets later. */
final class LocalModel implements Model {
  /** Among Spark's own scratch files, which are removed when it stops. */
  private final File copy =
      SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();

  private final Model loaded;

  LocalModel(ModelVersion version, Configuration conf, Set<String> tags, Model.Host host) {
    try {
      new ModelFolder(version.path(), conf).copy(version, copy.toPath());
      loaded = load(version, tags, host);
    } catch (RuntimeException e) {
      FileUtil.fullyDelete(copy);
      throw e;
    }
    LoggerFactory.getLogger(LocalModel.class).info("Loaded {} from {}", version.path(), copy);
  }

  private Model load(ModelVersion version, Set<String> tags, Model.Host host) {
    try {
      return host.load(copy.toPath(), tags);
    } catch (TensorException e) {
      throw ModelErrors.notLoaded(version.path(), copy, e);
    }
  }

  @Override
  public Report run(Signature signature, List<Tensor> inputs, Consumer<List<Tensor>> outputs) {
    return loaded.run(signature, inputs, outputs);
  }

  @Override
  public void close() {
    loaded.close();
    FileUtil.fullyDelete(copy);
  }
}
