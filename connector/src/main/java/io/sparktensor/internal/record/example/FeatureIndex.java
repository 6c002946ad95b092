package io.sparktensor.internal.record.example;

import io.sparktensor.internal.layout.ListKind;
import io.sparktensor.internal.protobuf.LittleEndian;
import io.sparktensor.internal.protobuf.WireReader;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/**
 * Where each wanted key's value is in the current record, for its features or its feature lists.
 * Keys have numbered slots. The values of other keys are passed over unread.
 */
public final class FeatureIndex {
  /** What a resolver returns for a key that is not wanted. */
  public static final int UNWANTED = -1;

  private final KeyTable keys;
  private final WireReader entries = Tags.newReader();
  private final WireReader fields = Tags.newReader();
  private byte[] bytes = new byte[0];

  /** For each slot, the part of its map entry that has the value. An end of 0 means absent. */
  private int[] starts = new int[16];

  private int[] ends = new int[16];
  private int[] found = new int[16];
  private int foundCount;

  /** Whether the record has an entry that is not as small as a scalar's. */
  boolean hasOtherEntry;

  /** The resolver gives a key's slot, a small number, or {@link #UNWANTED}. */
  public FeatureIndex(ToIntFunction<String> resolver) {
    keys = new KeyTable(resolver);
  }

  public boolean has(int slot) {
    return slot < ends.length && ends[slot] != 0;
  }

  /** How many wanted keys the record has. */
  public int foundCount() {
    return foundCount;
  }

  /** The slot of one of the wanted keys that the record has. */
  public int foundSlot(int index) {
    return found[index];
  }

  /** The array that the current record is in. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where the part of a present slot's entry starts that has the value. */
  int start(int slot) {
    return starts[slot];
  }

  /** Where a present slot's entry ends. */
  public int end(int slot) {
    return ends[slot];
  }

  /** Parses a slot's feature. Returns false if it is absent or has no kind. */
  public boolean read(int slot, Feature into) {
    if (!has(slot)) {
      return false;
    }
    into.parseEntry(bytes, starts[slot], ends[slot]);
    return into.kind() != ListKind.NONE;
  }

  /** Opens a slot's feature list. Returns false if it is absent. */
  public boolean read(int slot, FeatureList into) {
    if (!has(slot)) {
      return false;
    }
    into.open(bytes, starts[slot], ends[slot]);
    return true;
  }

  /** Indexes the map that is spread over {@code maps}, and tells whether any entry has a value. */
  boolean index(byte[] record, Slices maps) {
    clear(record);
    boolean hasValue = false;
    for (int i = 0; i < maps.size(); i++) {
      hasValue |= indexMap(record, maps.start(i), maps.end(i));
    }
    return hasValue;
  }

  /** Moves to a record, in which nothing has been found yet. */
  void clear(byte[] record) {
    bytes = record;
    while (foundCount > 0) {
      ends[found[--foundCount]] = 0;
    }
    hasOtherEntry = false;
  }

  private boolean indexMap(byte[] record, int start, int end) {
    boolean hasValue = false;
    int at = start;
    while (at < end) {
      int next = indexSmallEntry(record, at, end);
      if (next > 0) {
        hasValue = true;
        at = next;
        continue;
      }
      int tag = entries.over(record, at, end).tag();
      if (tag == Tags.FIRST) {
        hasOtherEntry = true;
        int entryStart = entries.delimited();
        hasValue |= indexEntry(record, entryStart, entries.position());
      } else {
        entries.skip(tag);
      }
      at = entries.position();
    }
    return hasValue;
  }

  /**
   * The shortcut for what nearly every scalar is: a key, then a value, with one-byte lengths that
   * add up. Returns where the entry ends, or 0 if it is anything else.
   */
  private int indexSmallEntry(byte[] record, int at, int end) {
    if (end - at < Integer.BYTES) {
      return 0;
    }
    int header = LittleEndian.getInt(record, at);
    int keyStart = at + Integer.BYTES;
    int entryLength = header >>> 8 & 0x7f;
    int keyLength = header >>> 24;
    int keyEnd = keyStart + keyLength;
    int valueLength = entryLength - keyLength - 4;
    if ((header & 0x80ff80ff) != (Tags.FIRST << 16 | Tags.FIRST)
        || valueLength < 0
        || entryLength > end - at - 2
        || record[keyEnd] != Tags.SECOND
        || record[keyEnd + 1] != valueLength) {
      return 0;
    }
    int entryEnd = at + 2 + entryLength;
    put(keys.slotOf(record, keyStart, keyEnd), keyEnd, entryEnd);
    return entryEnd;
  }

  private boolean indexEntry(byte[] record, int start, int end) {
    int keyStart = start;
    int keyEnd = start;
    boolean hasValue = false;
    for (fields.over(record, start, end); fields.hasMore(); ) {
      int tag = fields.tag();
      if (tag == Tags.FIRST) {
        keyStart = fields.delimited();
        keyEnd = fields.position();
      } else {
        hasValue |= tag == Tags.SECOND;
        fields.skip(tag);
      }
    }
    put(keys.slotOf(record, keyStart, keyEnd), start, end);
    return hasValue;
  }

  void put(int slot, int start, int end) {
    if (slot == UNWANTED) {
      return;
    }
    if (slot >= ends.length) {
      starts = Arrays.copyOf(starts, 2 * slot);
      ends = Arrays.copyOf(ends, 2 * slot);
      found = Arrays.copyOf(found, 2 * slot);
    }
    if (ends[slot] == 0) {
      found[foundCount++] = slot;
    }
    starts[slot] = start;
    ends[slot] = end;
  }
}
