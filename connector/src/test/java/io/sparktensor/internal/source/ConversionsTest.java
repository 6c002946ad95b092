package io.sparktensor.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.proto.TensorProtos;
import io.sparktensor.tensor.Tensor;
import io.sparktensor.tensor.TensorList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the source shares with the functions, and how rows are made to fit a shape. */
class ConversionsTest extends SourceTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "array(1, 2, 3, 4)                     | 3   | truncate.x=left  | padSide.x=right | [2,3,4]",
        "array(1, 2, 3, 4)                     | 3   | truncate.x=right | padSide.x=left  | [1,2,3]",
        "array(NULL, 2, 3, 4)                  | 3   | truncate.x=left  | padSide.x=left  | [2,3,4]",
        "array(1)                              | 6   | truncate.x=left  | padSide.x=left  | [9,9,9,9,9,1]",
        "array('a')                            | 4   | truncate.x=false | padSide.x=left  | ['9','9','9','a']",
        "array(array(1, 2, 3), array(4))       | 3,2 | truncate.x=left  | padSide.x=left  | [[9,9],[2,3],[9,4]]",
        "array(array(1), array(2), array(3))   | 2,2 | truncate.x=left  | padSide.x=right | [[2,9],[3,9]]",
        "array(array(1, 2), array(3))          | 2   | truncate.x=left  | padSide.x=left  | [2,3]"
      })
  void rowsAreCutAndPaddedOnEitherSide(
      String value, String shape, String cut, String side, String expected) {
    for (String form : List.of("encoding=feature", "encoding=tensor", "recordType=Batch")) {
      String folder =
          write("SELECT " + value + " AS x", "shape.x=" + shape, "pad.x=9", cut, side, form);
      assertThat(json(read(folder))).containsExactly("{'x':" + expected + "}");
    }
  }

  @Test
  void sidesMustMakeSense() {
    assertRefused(
        () -> write("SELECT array(1) AS x", "shape.x=2", "padSide.x=left"), "padSide", "pad.x");
    assertRefused(() -> write("SELECT array(1) AS x", "shape.x=2", "truncate.x=up"), "left");
    assertRefused(
        () ->
            write(
                "SELECT array(named_struct('a', 1, 'b', 2)) AS x",
                "shape.x=2",
                "pad.x=0",
                "padSide.x/a=left"),
        "`x/a`",
        "`x/b`");
  }

  @Test
  void aTensorListIsAnOuterArray() {
    TensorList list = TensorList.of(List.of(Tensor.of(new int[] {1, 2}), Tensor.of(new int[] {3})));
    String hex = HexFormat.of().formatHex(TensorProtos.encode(list));
    String folder = write("SELECT X'" + hex + "' AS x", "embedSchema=false");

    assertThat(json(read(folder, "encoding.x=tensor"))).containsExactly("{'x':[[1,2],[3]]}");
    assertThat(json(readAs("x ARRAY<ARRAY<DOUBLE>>", folder, "encoding.x=tensor")))
        .containsExactly("{'x':[[1.0,2.0],[3.0]]}");
    assertRefused(
        () -> readAs("x ARRAY<INT>", folder, "encoding.x=tensor").collect(),
        "`x`",
        "levels of arrays");
  }

  @Test
  void realNumbersAreReadAsComplexOnesWhereThatIsExact() {
    String folder = write("SELECT array(1.5F) AS f, 2 AS i, 0.1D AS d", "encoding=tensor");
    String complex = "STRUCT<real: FLOAT, imag: FLOAT>";

    assertThat(json(readAs("f ARRAY<" + complex + ">, i " + complex, folder)))
        .containsExactly("{'f':[{'real':1.5,'imag':0.0}],'i':{'real':2.0,'imag':0.0}}");
    assertRefused(() -> readAs("d " + complex, folder).collect(), "`d`", "0.1");
  }

  @Test
  void noSideFileIsWrittenButForOtherFormats() throws IOException {
    Path ours = parts(write("SELECT 1 AS n")).get(0);
    String other = newFolder();
    spark.range(1).write().json(other);
    Path theirs = parts(other).get(0);

    assertThat(ours.resolveSibling("." + ours.getFileName() + ".crc")).doesNotExist();
    assertThat(theirs.resolveSibling("." + theirs.getFileName() + ".crc")).exists();
  }
}
