package io.sparktensor.internal.predict;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import io.sparktensor.internal.device.Model;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A SavedModel's folder on a Hadoop file system. Every failure is a TensorException. */
final class ModelFolder {
  /** The index holds a checksum of each variable, which TensorFlow verifies as it loads them. */
  private static final Set<String> HASHED = Set.of(Model.GRAPH_FILE, "variables/variables.index");

  private static final Set<String> NEEDED = Set.of(Model.GRAPH_FILE, "variables", "assets");
  private static final HashFunction HASH = Hashing.murmur3_128();

  /** A model as it is now, with the contents of its {@code saved_model.pb}. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Snapshot(ModelVersion version, byte[] graphFile) {}

  private final FileSystem files;
  private final Path root;

  ModelFolder(String path, Configuration conf) {
    try {
      Path given = new Path(path);
      FileSystem system = given.getFileSystem(conf);
      // TensorFlow would not update the .crc files that Hadoop may have left on a local disk.
      this.files =
          system instanceof ChecksumFileSystem checked && system.getScheme().equals("file")
              ? checked.getRawFileSystem()
              : system;
      this.root = system.makeQualified(given);
    } catch (IOException | IllegalArgumentException e) {
      throw ModelErrors.unreadable(path, e);
    }
  }

  /** Reads what the driver needs: the graph, if it is within the limit, but no weights. */
  Snapshot snapshot(long maxBytes) {
    String path = root.toString();
    try {
      if (path.matches("(?i).*\\.(keras|h5|hdf5)")
          && !files.exists(new Path(root, Model.GRAPH_FILE))) {
        throw ModelErrors.kerasFile(path);
      } else if (!files.getFileStatus(root).isDirectory()) {
        throw ModelErrors.notAFolder(path);
      }
      List<ModelVersion.File> listed = list();
      ModelVersion.File graph =
          listed.stream()
              .filter(file -> file.name().equals(Model.GRAPH_FILE))
              .findFirst()
              .orElse(null);
      if (graph == null) {
        throw ModelErrors.noGraphFile(path, topNames());
      } else if (graph.length() > maxBytes) {
        throw ModelErrors.graphTooLarge(path, graph.length(), maxBytes);
      }
      byte[] graphFile;
      try (InputStream in = files.open(new Path(root, graph.name()))) {
        graphFile = in.readNBytes((int) graph.length());
      }
      List<String> hashes = new ArrayList<>();
      for (ModelVersion.File file : listed) {
        if (file.equals(graph)) {
          hashes.add(HASH.hashBytes(graphFile).toString());
        } else if (HASHED.contains(file.name())) {
          hashes.add(copyAndHash(file, OutputStream.nullOutputStream()));
        }
      }
      return new Snapshot(new ModelVersion(path, listed, List.copyOf(hashes)), graphFile);
    } catch (FileNotFoundException e) {
      throw ModelErrors.notFound(path);
    } catch (IOException e) {
      throw ModelErrors.unreadable(path, e);
    }
  }

  /** Copies one version into a new local folder, and fails if the model is another by now. */
  void copy(ModelVersion version, java.nio.file.Path target) {
    try {
      List<String> hashes = new ArrayList<>();
      for (ModelVersion.File file : version.files()) {
        java.nio.file.Path local = target.resolve(file.name()).normalize();
        if (!local.startsWith(target.normalize())) {
          throw new IOException("The name " + file.name() + " leads out of the folder");
        }
        Files.createDirectories(local.getParent());
        try (OutputStream out = Files.newOutputStream(local)) {
          if (HASHED.contains(file.name())) {
            hashes.add(copyAndHash(file, out));
          } else {
            copy(file, out);
          }
        }
      }
      if (!new ModelVersion(version.path(), list(), hashes).equals(version)) {
        throw ModelErrors.changed(version.path());
      }
    } catch (FileNotFoundException e) {
      throw ModelErrors.gone(version.path(), e);
    } catch (IOException e) {
      throw ModelErrors.unreadable(version.path(), e);
    }
  }

  private void copy(ModelVersion.File file, OutputStream out) throws IOException {
    try (InputStream in = files.open(new Path(root, new Path(null, null, "./" + file.name())))) {
      in.transferTo(out);
    }
  }

  private String copyAndHash(ModelVersion.File file, OutputStream out) throws IOException {
    HashingOutputStream hashing = new HashingOutputStream(HASH, out);
    copy(file, hashing);
    return hashing.hash().toString();
  }

  private List<ModelVersion.File> list() throws IOException {
    List<ModelVersion.File> found = new ArrayList<>();
    for (FileStatus entry : files.listStatus(root, path -> NEEDED.contains(path.getName()))) {
      list(entry, "", found);
    }
    return found.stream().sorted(Comparator.comparing(ModelVersion.File::name)).toList();
  }

  private void list(FileStatus entry, String prefix, List<ModelVersion.File> found)
      throws IOException {
    String name = prefix + entry.getPath().getName();
    if (entry.isDirectory()) {
      for (FileStatus child : files.listStatus(entry.getPath())) {
        list(child, name + "/", found);
      }
    } else {
      found.add(new ModelVersion.File(name, entry.getLen(), entry.getModificationTime()));
    }
  }

  private List<String> topNames() throws IOException {
    return Arrays.stream(files.listStatus(root))
        .map(entry -> entry.getPath().getName())
        .sorted()
        .toList();
  }
}
