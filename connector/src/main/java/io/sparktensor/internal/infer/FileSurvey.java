package io.sparktensor.internal.infer;

import io.sparktensor.internal.decode.ReadSettings;
import io.sparktensor.internal.example.EmbeddedSchema;
import io.sparktensor.internal.example.Envelope;
import io.sparktensor.internal.example.Feature;
import io.sparktensor.internal.example.FeatureIndex;
import io.sparktensor.internal.example.FeatureList;
import io.sparktensor.internal.io.RecordScan;
import io.sparktensor.internal.layout.RecordType;
import io.sparktensor.internal.tfrecord.RecordFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Adds one file to a survey: its first record if that has a layout, otherwise all of them. */
final class FileSurvey implements RecordScan.Consumer {
  private final String file;
  private final ReadSettings settings;
  private final Survey survey;
  private final Envelope envelope = new Envelope();
  private final Feature feature = new Feature();
  private final FeatureList steps = new FeatureList();
  private final KeyNumbers context = new KeyNumbers(false);
  private final KeyNumbers lists = new KeyNumbers(true);
  private final SplittableRandom sampler = new SplittableRandom(1);
  private boolean first = true;
  private boolean done;

  private FileSurvey(String file, ReadSettings settings, Survey survey) {
    this.file = file;
    this.settings = settings;
    this.survey = survey;
  }

  static void run(RecordFile file, ReadSettings settings, Survey survey) {
    FileSurvey look = new FileSurvey(file.name(), settings, survey);
    try (RecordScan scan =
        new RecordScan(file.name(), file.readAll(), settings.options().mode(), look)) {
      boolean more = true;
      while (more && !look.done) {
        more = scan.step();
      }
    }
  }

  @Override
  public void record(byte[] bytes, int start, int end) {
    boolean wasFirst = first;
    first = false;
    if (!wasFirst && sampler.nextDouble() >= settings.options().samplingRatio()) {
      return;
    }
    envelope.open(bytes, start, end);
    EmbeddedSchema embedded = envelope.embeddedSchema();
    if (embedded != null && (wasFirst || embedded.rows() > 0)) {
      survey.layouts.putIfAbsent(embedded.layout(), file);
      done = wasFirst;
    } else {
      surveyKeys();
    }
  }

  @Override
  public void salvaged(@Nullable String layoutJson) {
    first = false;
    if (layoutJson != null) {
      survey.layouts.putIfAbsent(layoutJson, file);
      done = true;
    }
  }

  private void surveyKeys() {
    boolean readsLists = settings.options().recordType() != RecordType.EXAMPLE;
    envelope.index(context.index, readsLists ? lists.index : null);
    for (int i = 0; i < context.index.foundCount(); i++) {
      int slot = context.index.foundSlot(i);
      KeyFacts facts = context.facts(slot);
      if (context.index.read(slot, feature)) {
        facts.see(feature, file);
        if (context.keys.get(slot).tensor) {
          facts.seeTensor(context.keys.get(slot).name, feature, file, settings.maxTensorBytes());
        }
      }
    }
    for (int i = 0; i < lists.index.foundCount(); i++) {
      int slot = lists.index.foundSlot(i);
      KeyFacts facts = lists.facts(slot);
      for (lists.index.read(slot, steps); steps.next(feature); ) {
        facts.see(feature, file);
      }
    }
    if (survey.foreignFile == null) {
      survey.foreignFile = file;
    }
  }

  /** A key that was met, and its facts once a record that has it turned out to be valid. */
  private static final class Key {
    final String name;
    final boolean tensor;
    @Nullable KeyFacts facts;

    Key(String name, boolean tensor) {
      this.name = name;
      this.tensor = tensor;
    }
  }

  /** Gives every key of one kind a slot. */
  private final class KeyNumbers {
    final FeatureIndex index = new FeatureIndex(this::slotOf);
    final List<Key> keys = new ArrayList<>();
    private final Map<String, Integer> slots = new HashMap<>();
    private final boolean featureList;
    private long keyChars;

    KeyNumbers(boolean featureList) {
      this.featureList = featureList;
    }

    private int slotOf(String key) {
      Integer slot = slots.get(key);
      if (slot != null) {
        return slot;
      }
      keyChars += key.length();
      if (keys.size() >= Survey.MAX_KEYS || keyChars > Survey.MAX_KEY_CHARS) {
        throw InferErrors.tooManyKeys();
      }
      keys.add(new Key(key, settings.options().columns().ofKey(key).encoding().makesTensor()));
      slots.put(key, keys.size() - 1);
      return keys.size() - 1;
    }

    KeyFacts facts(int slot) {
      Key key = keys.get(slot);
      if (key.facts == null) {
        key.facts = survey.facts(featureList, key.name, file);
      }
      return key.facts;
    }
  }
}
