package io.sparktensor.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.internal.layout.RecordLayout;
import io.sparktensor.internal.record.example.EmbeddedSchema;
import java.util.ArrayList;
import java.util.List;

/**
 * The embedded schema: the field that carries it, and its JSON.
 *
 * <p>The choices are which of those the content is, and the sample whose record it then describes.
 */
final class SchemaTarget implements FuzzTarget {
  private static final int JSON = 0;
  private static final int FIELD = 1;

  private final List<byte[]> records = Sample.ALL.stream().map(Sample::record).toList();

  @Override
  public List<Input> seeds() {
    List<Input> seeds = new ArrayList<>();
    for (int i = 0; i < Sample.ALL.size(); i++) {
      Sample sample = Sample.ALL.get(i);
      seeds.add(new Input(JSON, i, 0, sample.layoutJson.getBytes(UTF_8)));
      seeds.add(new Input(FIELD, i, 0, Sample.embed(sample.layoutJson, sample.rows, new byte[0])));
    }
    return seeds;
  }

  @Override
  public void run(Input input) {
    Sample sample = FuzzTarget.pick(Sample.ALL, input.second());
    if (input.first() % 2 == FIELD) {
      FuzzTarget.succeeds(() -> EmbeddedSchema.salvage(input.content()));
      Sample.inferAndRead(input.content(), sample.settings);
      return;
    }
    String json = new String(input.content(), UTF_8);
    RecordLayout.fromJson(json);
    byte[] record = Sample.embed(json, sample.rows, FuzzTarget.pick(records, input.second()));
    Sample.read(record, sample.schema, sample.settings);
    Sample.inferAndRead(record, sample.settings);
  }
}
