package io.sparktensor.internal.record.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class KeyTableTest {
  @Property(tries = 100, seed = "2")
  void keysOfAnyLengthKeepTheirOwnSlots(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> seen = new ArrayList<>();
    KeyTable table =
        new KeyTable(
            key -> {
              assertThat(seen).doesNotContain(key);
              seen.add(key);
              return seen.size() - 1;
            });

    for (int i = 0; i < 400; i++) {
      byte[] bytes = new byte[random.nextInt(20)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) (random.nextInt(8) == 0 ? 'a' : 0);
      }
      int end = random.nextInt(bytes.length + 1);
      int slot = table.slotOf(bytes, 0, end);
      assertThat(seen.get(slot)).isEqualTo(new String(bytes, 0, end, UTF_8));
    }
  }
}
