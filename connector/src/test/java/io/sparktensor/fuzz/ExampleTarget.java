package io.sparktensor.fuzz;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/**
 * The {@code Example} parser, with the decoder and inference behind it.
 *
 * <p>The choices are the layout, the schema that is asked for, and the rows that a {@code Batch}
 * claims. The content is the record; its embedded schema is added here, so that it is always valid.
 */
final class ExampleTarget implements FuzzTarget {
  @Override
  public List<Input> seeds() {
    return IntStream.range(0, Sample.ALL.size())
        .mapToObj(i -> new Input(i, i, Sample.ROWS_IN_BATCH, Sample.ALL.get(i).record()))
        .toList();
  }

  @Override
  public void run(Input input) {
    Sample written = FuzzTarget.pick(Sample.ALL, input.first());
    StructType wanted = FuzzTarget.pick(Sample.ALL, input.second()).schema;
    int rows = written.rows == 0 ? 0 : input.third();

    Sample.read(Sample.embed(written.layoutJson, rows, input.content()), wanted, written.settings);
    Sample.read(input.content(), wanted, written.settings);
    Sample.inferAndRead(input.content(), written.settings);
  }
}
