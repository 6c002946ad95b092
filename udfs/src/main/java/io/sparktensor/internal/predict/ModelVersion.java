package io.sparktensor.internal.predict;

import java.io.Serializable;
import java.util.List;

/**
 * Tells one export from the next at the same path.
 *
 * @param hashes of the graph and of the variables' index, since an object store's times are whole
 *     seconds and new weights have the old size
 */
public record ModelVersion(String path, List<File> files, List<String> hashes)
    implements Serializable {
  /** A file, by its path inside the model's folder. */
  record File(String name, long length, long modified) implements Serializable {}
}
