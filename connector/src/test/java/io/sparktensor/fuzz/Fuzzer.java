package io.sparktensor.fuzz;

import io.sparktensor.internal.vector.ArrowMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Jazzer's entry points. The argument of {@code --target_args} names the target. */
public final class Fuzzer {
  static final Map<String, Supplier<FuzzTarget>> TARGETS =
      Map.of(
          "tfrecord", TfRecordTarget::new,
          "example", ExampleTarget::new,
          "tensor", TensorTarget::new,
          "schema", SchemaTarget::new);

  private static FuzzTarget target;

  private Fuzzer() {}

  /** Takes a target's name, and the corpus folder, to which it adds the target's seeds. */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    target = TARGETS.get(arguments[0]).get();
    List<FuzzTarget.Input> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i).toBytes());
      run(target, seeds.get(i).toBytes()); // Loading classes must not count as a hang.
    }
  }

  public static void fuzzerTestOneInput(byte[] bytes) {
    run(target, bytes);
  }

  static void run(FuzzTarget target, byte[] bytes) {
    long before = ArrowMemory.bytesInUse();
    FuzzTarget.succeeds(() -> target.run(FuzzTarget.Input.of(bytes)));
    FuzzTarget.check(ArrowMemory.bytesInUse() == before, "all Arrow memory is freed");
  }
}
