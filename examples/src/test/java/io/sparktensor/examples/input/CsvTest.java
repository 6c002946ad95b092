package io.sparktensor.examples.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.examples.cli.EmbeddedSpark;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class CsvTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,é\n2,b\n",
        "\uFEFFid,name\r\n1,é\r\n2,b",
        "\uFEFF\"id\";\"name\"\r\n\"1\";\"é\"\r\n\"2\";\"b\"\r\n",
        "id\tname\r1\té\r2\tb\r",
        "id|name\n1|é\n2|b\n",
        "\nid , name\n 1 ,é\n\n2,b\n\n"
      })
  void readsEachWayOfSavingATable(String text) throws IOException {
    assertThat(rows(open(text))).containsExactly("{'id':1,'name':'é'}", "{'id':2,'name':'b'}");
  }

  @Test
  void readsOtherEncodings() throws IOException {
    String text = "\"a\nb\"\tname\r\n1\té\r\n";
    String row = "{'a\\nb':1,'name':'é'}";
    assertThat(rows(open("\uFEFF" + text, UTF_16LE))).containsExactly(row);
    assertThat(rows(open("\uFEFF" + text, UTF_16BE))).containsExactly(row);
    assertThat(rows(open(text, ISO_8859_1, "--encoding", "windows-1252"))).containsExactly(row);
    assertThatThrownBy(() -> open(text, ISO_8859_1)).hasMessageContaining("not UTF-8");
    assertThatThrownBy(() -> open("a\n".repeat(1 << 20) + "é", ISO_8859_1))
        .hasMessageContaining("not UTF-8");
  }

  /** Two parsers read each file, so this also shows that they agree. */
  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void keepsAnyTextExactly(String lineEnd) throws IOException {
    List<String> pieces =
        List.of("a", "é", " ", ",", ";", "\"", "\\", "#", "'", "\n", "\r\n", "\t");
    Random random = new Random(1);
    List<List<String>> expected = new ArrayList<>();
    StringBuilder text = new StringBuilder("a,b" + lineEnd);
    for (int row = 0; row < 2000; row++) {
      String[] values = {"", ""};
      for (int i = 0; i < values.length; i++) {
        while (values[i].isEmpty() || random.nextInt(3) > 0) {
          values[i] += pieces.get(random.nextInt(pieces.size()));
        }
        boolean bare = values[i].matches("(?!\")[^,\r\n]*") && random.nextBoolean();
        text.append(bare ? values[i] : '"' + values[i].replace("\"", "\"\"") + '"');
        text.append(i == 0 ? "," : lineEnd);
      }
      expected.add(List.of(values));
    }

    List<Row> rows = open(text.toString()).read(EmbeddedSpark.start()).collectAsList();

    assertThat(rows.stream().map(row -> Arrays.asList(row.getString(0), row.getString(1))))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void convertsOnlyWhatLosesNothing() throws IOException {
    Input input =
        open(
            """
            zip,phone,long,max,real,flag,day,none,mixed
            00501,+15550100,9223372036854775808,9223372036854775807,1e-3,TRUE,01/02/2024,,1
            10001,+15550101,1,-1,NaN,false,2024-01-02,"",N/A
            """);

    assertThat(rows(input))
        .containsExactly(
            "{'zip':'00501','phone':'+15550100','long':'9223372036854775808',"
                + "'max':9223372036854775807,'real':0.001,'flag':true,'day':'01/02/2024',"
                + "'none':null,'mixed':'1'}",
            "{'zip':'10001','phone':'+15550101','long':'1','max':-1,'real':'NaN','flag':false,"
                + "'day':'2024-01-02','none':null,'mixed':'N/A'}");
    assertThat(input.notes())
        .hasSize(4)
        .anyMatch(note -> note.contains("`mixed` is kept as text because of 'N/A' on line 3"));
  }

  @Test
  void notesNumbersThatAreWrittenForDisplay() throws IOException {
    assertThat(open("a;b;c;d;words\n$5;(5);5 %;1 234;5 apples\n").notes())
        .hasSize(4)
        .allMatch(note -> note.contains("kept as text"));
  }

  @Test
  void tellsTheDecimalMarkFromTheNumbers() throws IOException {
    assertThat(rows(open("a;b;c\n1,5;1.234,5;1.234\n")))
        .containsExactly("{'a':1.5,'b':1234.5,'c':1234}");
    assertThat(rows(open("a,b\n\"1,234.5\",\"1,234\"\n"))).containsExactly("{'a':1234.5,'b':1234}");
    assertThat(rows(open("a,b\n1.234,5\n"))).containsExactly("{'a':1.234,'b':5}");
  }

  @Test
  void flagsSettleWhatTheFileLeavesOpen() throws IOException {
    assertThat(rows(open("a;b\n1,234;5\n", UTF_8, "--decimal-mark", "COMMA", "--text", "b")))
        .containsExactly("{'a':1.234,'b':'5'}");
    assertThat(rows(open("\uFEFF1,NA\n2,3\n", UTF_8, "--no-header", "--null-value", "NA")))
        .containsExactly("{'_c0':1,'_c1':null}", "{'_c0':2,'_c1':3}");
    assertThat(rows(open("2023;a,b\n1;c,d\n", UTF_8, "--header", "--delimiter", ";")))
        .containsExactly("{'2023':1,'a,b':'c,d'}");
  }

  @Test
  void refusesWhatSparkWouldMisread() {
    assertRefused("a,b\n1,\"x\ny\"\n2\n", "Line 4", "has 1 field");
    assertRefused("a,b\n1,2\n3,4,5\n6,7\n", "Line 3", "has 3 fields");
    assertRefused("Sales report\na;b\n1;2\n", "Line 2", "first line has 1");
    assertRefused("Sales report,,\na,b,c\n1,2,3\n", "may not be a header");
    assertRefused("1,x\n2,y\n", "may not be a header", "--no-header");
    assertRefused("a,b\n1,2\n3,\"open\n4,5\n", "line 3", "not closed");
    assertRefused("a,b\n1,\"say \\\"hi\\\"\"\n", "line 2", "doubled");
    assertRefused("a,b\n1,x\r\n2,y\n", "mixes line ends");
    assertRefused("a,b\n1,x\r2,y", "mixes line ends");
    assertRefused("a,A\n1,2\n", "`A` twice");
    assertRefused("a;b\n1.234;5\n", "'1.234' on line 2", "--decimal-mark");
    assertRefused("a,b\n\"1,234\",5\n", "'1,234' on line 2", "--decimal-mark");
    assertRefused("a;b,c\n1;2,5\n", "--delimiter");
    assertRefused("PK\3\4\0\0", "Save a spreadsheet as CSV");
    assertRefused("\n", "holds no data");
  }

  @Test
  void refusesAFolderWhoseFilesHaveOtherColumns() throws IOException {
    Files.writeString(folder.resolve("1.csv"), "a,b\n1,2\n");
    Files.writeString(folder.resolve("2.csv"), "b,a\n2,1\n");
    assertThatThrownBy(() -> Input.open(folder, null, new CsvOptions()))
        .hasMessageContainingAll("2.csv", "[b, a]");
  }

  private void assertRefused(String text, String... parts) {
    assertThatThrownBy(() -> open(text), text)
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(parts);
  }

  private Input open(String text) throws IOException {
    return open(text, UTF_8);
  }

  private Input open(String text, Charset charset, String... flags) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "in", ".csv"), text, charset);
    return Input.open(file, null, CommandLine.populateCommand(new CsvOptions(), flags));
  }

  private static List<String> rows(Input input) {
    return input.read(EmbeddedSpark.start()).collectAsList().stream()
        .map(row -> row.json().replace('"', '\''))
        .toList();
  }
}
