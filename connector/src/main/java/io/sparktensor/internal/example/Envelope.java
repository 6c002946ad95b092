package io.sparktensor.internal.example;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The top level of one record: where its features, feature lists and embedded schema are. */
public final class Envelope {
  private final Cursor cursor = new Cursor();
  private final Slices features = new Slices();
  private final Slices featureLists = new Slices();
  private byte[] bytes = new byte[0];
  private int start;
  private int end;
  private int schemaFieldStart;
  private int schemaStart;
  private int schemaEnd;
  private boolean hasUnknownField;

  /** Looks at the record in {@code [recordStart, recordEnd)}, without going into its features. */
  public void open(byte[] record, int recordStart, int recordEnd) {
    bytes = record;
    start = recordStart;
    end = recordEnd;
    features.clear();
    featureLists.clear();
    schemaStart = -1;
    hasUnknownField = false;
    for (cursor.over(bytes, start, end); cursor.hasMore(); ) {
      int fieldStart = cursor.position();
      int tag = cursor.tag();
      if (tag == Wire.FIRST || tag == Wire.SECOND) {
        int mapStart = cursor.delimited();
        if (mapStart < cursor.position()) {
          (tag == Wire.FIRST ? features : featureLists).add(mapStart, cursor.position());
        }
      } else if (tag == EmbeddedSchema.TAG) {
        schemaFieldStart = fieldStart;
        schemaStart = cursor.delimited();
        schemaEnd = cursor.position();
      } else {
        cursor.skip(tag);
        hasUnknownField = true;
      }
    }
  }

  /** The record's embedded schema; null if it has none, or was edited after it was written. */
  public @Nullable EmbeddedSchema embeddedSchema() {
    if (schemaStart < 0) {
      return null;
    }
    CRC32C rest = new CRC32C();
    rest.update(bytes, start, schemaFieldStart - start);
    rest.update(bytes, schemaEnd, end - schemaEnd);
    return EmbeddedSchema.parse(bytes, schemaStart, schemaEnd, (int) rest.getValue());
  }

  /**
   * Finds the wanted keys. Other messages often parse as an {@code Example} by accident, so a
   * record that has content but no feature is refused.
   *
   * @param lists null to leave the feature lists unread
   */
  public void index(FeatureIndex context, @Nullable FeatureIndex lists) {
    boolean hasFeature = context.index(bytes, features);
    hasFeature |= lists == null ? featureLists.size() > 0 : lists.index(bytes, featureLists);
    if (!hasFeature && (hasUnknownField || features.size() + featureLists.size() > 0)) {
      throw noFeature();
    }
  }

  /** The error for records that have content, but no feature of any kind. */
  public static MalformedRecordException noFeature() {
    return MalformedRecordException.notAnExample("it holds no feature of any kind");
  }
}
