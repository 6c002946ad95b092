package io.sparktensor.internal.predict;

import io.sparktensor.internal.device.Model;
import io.sparktensor.tensor.Shape;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * One task's use of a {@link Scorer}: rows are added, and then run together. It holds the model
 * from the first row that needs it until it is closed.
 */
public final class Scoring implements AutoCloseable {

  private final Scorer scorer;
  private final @Nullable Tensor[] converted;
  private final Map<List<@Nullable Shape>, RowGroup> groups = new LinkedHashMap<>();
  private @Nullable RowGroup latest;
  private ModelCache.@Nullable Lease lease;

  public Scoring(Scorer scorer) {
    this.scorer = scorer;
    this.converted = new Tensor[scorer.inputs.length];
  }

  /** Returns the result for one struct of inputs, or throws a TensorException. */
  public @Nullable Object score(InternalRow inputs) {
    Object[] result = new Object[1];
    add(0, inputs);
    run(
        result,
        (report, rows) -> {},
        failure -> {
          throw failure;
        });
    return result[0];
  }

  /**
   * Gathers a struct of inputs, unless one of them is NULL, and returns the size of them and of
   * their outputs. A row that does not convert throws a TensorException and leaves nothing behind.
   */
  public long add(int index, InternalRow row) {
    ModelInput[] inputs = scorer.inputs;
    for (ModelInput input : inputs) {
      if (row.isNullAt(input.ordinal)) {
        return 0;
      }
    }
    for (int i = 0; i < inputs.length; i++) {
      converted[i] = inputs[i].convert(row);
    }
    if (latest == null || !latest.takes(converted)) {
      List<@Nullable Shape> shapes = new ArrayList<>();
      for (Tensor value : converted) {
        shapes.add(value == null ? null : value.shape());
      }
      latest = groups.computeIfAbsent(shapes, key -> new RowGroup(inputs, key));
    }
    return latest.add(index, row, converted) + scorer.outputs.rowBytes;
  }

  /**
   * Takes a whole batch of scalars a column at a time, or returns false and takes nothing.
   *
   * @param fields gives the values of a field of the struct
   */
  public boolean addColumns(int rows, IntFunction<ScalarSource> fields, long maxBytes) {
    ModelInput[] inputs = scorer.inputs;
    latest =
        groups.computeIfAbsent(
            Arrays.asList(new Shape[inputs.length]), shapes -> new RowGroup(inputs, shapes));
    return latest.addColumns(
        rows, i -> fields.apply(inputs[i].ordinal), maxBytes - rows * scorer.outputs.rowBytes);
  }

  /**
   * Calls the model once for each group of the rows gathered, and puts each result at its row's
   * index. It throws a TensorException if the model cannot be loaded.
   *
   * @param calls is told of each call that succeeds, with its number of rows
   * @param failures is told of each that fails, whose rows get no result
   */
  public void run(
      @Nullable Object[] results,
      ObjIntConsumer<Model.Report> calls,
      Consumer<TensorException> failures) {
    try {
      for (RowGroup group : groups.values()) {
        if (group.count() > 0) {
          Model model = model();
          try {
            calls.accept(call(model, group.tensors(), group, results), group.count());
          } catch (TensorException failure) {
            failures.accept(failure);
          }
        }
      }
    } finally {
      keepOnlyTheLatestGroup();
    }
  }

  private Model.Report call(
      Model model, List<Tensor> inputs, RowGroup group, @Nullable Object[] results) {
    try {
      return model.run(
          scorer.model.signature,
          inputs,
          outputs -> {
            InternalRow[] rows = scorer.outputs.rows(outputs, group.count());
            for (int i = 0; i < rows.length; i++) {
              results[group.index(i)] = rows[i];
            }
          });
    } catch (TensorException failure) {
      throw ModelErrors.failed(scorer.version().path(), failure);
    }
  }

  private Model model() {
    if (lease == null) {
      lease = scorer.model.acquire();
    }
    return lease.model();
  }

  /** Most models have one group only, whose vectors then serve every batch. */
  private void keepOnlyTheLatestGroup() {
    groups.values().stream().filter(group -> !group.equals(latest)).forEach(RowGroup::close);
    groups.values().removeIf(group -> !group.equals(latest));
    groups.values().forEach(RowGroup::clear);
  }

  @Override
  public void close() {
    if (lease != null) {
      lease.release().run();
      lease = null;
    }
    latest = null;
    keepOnlyTheLatestGroup();
  }
}
