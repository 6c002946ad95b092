package io.sparktensor.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Every way of writing a workload beside its plain features, and the reading of each. */
final class FormCases {
  private static final List<String> EVERY_COLUMN = List.of("*");

  /** A record of this size stays in a core's own cache, as one of 1,024 long rows does not. */
  private static final int CACHED_BYTES = 128 << 10;

  private static final int DEFAULT_ROWS_PER_RECORD = 1024;

  private FormCases() {}

  static List<Case> all() {
    List<Case> cases = new ArrayList<>();
    for (Workload workload : Workload.values()) {
      List<Contender> writers = new ArrayList<>();
      List<Contender> readers = new ArrayList<>();
      formsOf(workload)
          .forEach(
              (name, storage) -> {
                writers.add(new Contender(name, new WriteJob(storage)));
                readers.add(new Contender(name, new ReadJob(storage, EVERY_COLUMN, false)));
              });
      String keepsAll = workload.scalarColumn() + " >= 0";
      writers.add(
          new Contender("filtered", new WriteJob(Storage.OURS.renamed("filtered"), keepsAll)));
      writers.add(new Contender("floor", new FloorJob(0)));
      writers.add(new Contender("batch-floor", new FloorJob(DEFAULT_ROWS_PER_RECORD)));
      // A JVM that has used several kinds of column vector makes slower code for each.
      readers.add(
          new Contender("after-parquet", new ReadJob(Storage.OURS, EVERY_COLUMN, false, true)));
      if (workload == Workload.IMAGE) {
        // One file of long records, which Spark splits in the middle of some.
        readers.add(oneFile("plain-split", Storage.OURS));
        readers.add(oneFile("batch-split", Storage.BATCH));
      }
      cases.add(new Case("write-forms", workload, Case.Suite.WRITE, writers, EVERY_COLUMN, 1));
      cases.add(new Case("read-forms", workload, Case.Suite.READ, readers, EVERY_COLUMN, 1));
    }
    return cases;
  }

  private static Contender oneFile(String name, Storage storage) {
    return new Contender(name, new ReadJob(storage.renamed("one-file"), EVERY_COLUMN, true));
  }

  private static Map<String, Storage> formsOf(Workload workload) {
    Map<String, Storage> forms = new LinkedHashMap<>();
    // Not "ours", whose JVM the other cases have warmed up for longer.
    forms.put("plain", Storage.OURS);
    forms.put("batch", Storage.BATCH);
    if (workload != Workload.CTR) {
      int rows = CACHED_BYTES / workload.recordBytes();
      forms.put("small-batch", Storage.BATCH.with("rowsPerRecord", Integer.toString(rows)));
    }
    if (workload == Workload.CTR || workload == Workload.IMAGE) {
      forms.put("tensor", Storage.OURS.with("encoding", "tensor"));
    } else if (workload == Workload.EMBED) {
      Storage tensor = Storage.OURS.with("encoding.emb", "tensor");
      forms.put("tensor", tensor);
      forms.put("float16", tensor.with(Storage.ROUNDING, "float16"));
      forms.put("bfloat16", tensor.with(Storage.ROUNDING, "bfloat16"));
    } else if (workload == Workload.TOKENS) {
      forms.put("tensor", Storage.OURS.with("encoding.tokens", "tensor"));
      forms.put("nested", Storage.OURS.with(Storage.NESTING, "feature"));
      forms.put("ragged", Storage.OURS.with(Storage.NESTING, "ragged"));
    }
    return forms;
  }
}
