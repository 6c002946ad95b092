package io.sparktensor.benchmarks;

import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.RaggedTensorValue;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorValue;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The TensorProto codecs alone, on 1 MB of values, beside a copy of 1 MB into a new array. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(
    value = 1,
    jvmArgs = {"-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC"})
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class CodecBenchmark {
  static final String CASE = "codec";

  private static final int VALUES = 1 << 18;
  private static final int ROW_LENGTH = 256;
  private static final double TARGET = 1 / 1.5;

  private final Tensor floats = Tensor.of(randomFloats());
  private final TensorValue tokens =
      RaggedTensorValue.of(
          Tensor.of(new Random(1).ints(VALUES, 0, 50_000).toArray()),
          Tensor.of(
              LongStream.rangeClosed(0, VALUES / ROW_LENGTH).map(i -> i * ROW_LENGTH).toArray()));
  private final byte[] encodedFloats = TensorProtos.encode(floats);
  private final byte[] encodedTokens = TensorProtos.encode(tokens);

  /** JMH calls this. */
  public CodecBenchmark() {}

  /** The baseline. */
  @Benchmark
  public byte[] copy() {
    return Arrays.copyOf(encodedFloats, encodedFloats.length);
  }

  /** Dense floats. */
  @Benchmark
  public byte[] encode() {
    return TensorProtos.encode(floats);
  }

  /** Dense floats, copied out of the message. */
  @Benchmark
  public TensorValue decode() {
    return TensorProtos.decode(encodedFloats);
  }

  /** Ragged token ids, which TensorFlow's format holds as varints. */
  @Benchmark
  public byte[] encodeRagged() {
    return TensorProtos.encode(tokens);
  }

  /** The reverse. */
  @Benchmark
  public TensorValue decodeRagged() {
    return TensorProtos.decode(encodedTokens);
  }

  private static float[] randomFloats() {
    Random random = new Random(1);
    float[] values = new float[VALUES];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat();
    }
    return values;
  }

  static void run(Report report) throws RunnerException {
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .include(CodecBenchmark.class.getName())
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .run();
    Map<String, Double> micros = new TreeMap<>();
    for (RunResult result : results) {
      micros.put(result.getPrimaryResult().getLabel(), result.getPrimaryResult().getScore());
    }
    double copy = Objects.requireNonNull(micros.get("copy"));
    micros.forEach(
        (method, time) -> {
          report.addCost(CASE, "1 MB", method, time, copy / time);
          if (method.equals("encode") || method.equals("decode")) {
            report.addRatio(CASE, "1 MB", method + " to copy", copy / time, TARGET);
          }
        });
  }
}
