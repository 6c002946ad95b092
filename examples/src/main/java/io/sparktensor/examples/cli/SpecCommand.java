package io.sparktensor.examples.cli;

import io.sparktensor.examples.input.Input;
import io.sparktensor.internal.python.PythonParser;
import io.sparktensor.internal.python.WrittenFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/**
 * What {@code feature_spec} gives, from the schema that written files embed. It needs no Spark
 * session.
 */
@Command(
    name = "spec",
    description = "Prints the Python module that parses an export in TensorFlow.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SpecCommand implements Callable<Integer> {
  @ParentCommand Main main;

  @Parameters(paramLabel = "PATH", description = "A TFRecord file, or a folder of them.")
  Path path;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      arity = "1..*",
      description = "Values for nulls: default=zero, or default.COLUMN=VALUE.")
  Map<String, String> options = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException {
    List<URI> files =
        Files.exists(path) ? Input.dataFiles(path).stream().map(Path::toUri).toList() : List.of();
    WrittenFiles written = WrittenFiles.of(path.toString(), files, options);
    main.out().print(PythonParser.forFiles(written.layout(), written.compression(), options));
    main.out().flush();
    return 0;
  }
}
