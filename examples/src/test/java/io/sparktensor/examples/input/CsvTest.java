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
        "\nid , name\n 1 ,é\n\n2,b\n\n",
        // Rows with no value.
        "id,name\n1,é\n,\n2,b\n,,,\n,",
        ";\nid;name\n1;é\n ; \n\"\";\"\"\n2;b\n",
        "id\tname\n\t\n1\té\n \t \n2\tb\n",
        "  \nid,name\n1,é\n \t \n2,b\n  ",
        // Columns with neither a name nor a value.
        "id,name,\n1,é,\n2,b, \n",
        ";;;;\n;id;;name;\n;1;;é;\n;2;;b;\n",
        // Spaces around fields.
        "id, name\n1, é\n2, b\n",
        "  id | name\n  1  | é  \n  2  |\tb\n",
        "\"id\", \"name\"\n1, \"é\" \n\"2\" , \"b\"\n",
        "id\t name\n1\t é\n2 \tb \n",
        // Mixed line ends.
        "id,name\r\n1,é\n2,b\r\n",
        "id,name\n1,\"é\"\r2,b\r\n",
        "id,name\r\r\n1,é\r\r\n2,b\r\r\n",
        // The line that tells Excel the delimiter.
        "sep=,\nid,name\n1,é\n2,b\n",
        "\uFEFFsep=;\r\nid;name\r\n1;é\r\n2;b\r\n",
        "sep=\t\nid\tname\n1\té\n2\tb\n",
        "\"sep=,\"\nid,name\n1,é\n2,b\n",
        "SEP=;; \n\nid;name\n1;é\n2;b\n",
        "sep=^\nid^name\n1^é\n2^b\n"
      })
  void readsEachWayOfSavingATable(String text) throws IOException {
    assertThat(rows(open(text))).containsExactly("{'id':1,'name':'é'}", "{'id':2,'name':'b'}");
  }

  @Test
  void notesSkippedRowsThatCouldHaveBeenNulls() throws IOException {
    assertThat(open("a,b\n1,2\n\n,\n , \n").notes())
        .singleElement()
        .asString()
        .contains("skipped, not read as NULL: 2 of them, the first on line 4 of");
    assertThat(open("sep=,\na,b\n1,2\n\n  \n").notes()).isEmpty();

    Input oneColumn = open("a\n1\n\"\"\n  \n2\n");
    assertThat(rows(oneColumn)).containsExactly("{'a':1}", "{'a':null}", "{'a':2}");
    assertThat(oneColumn.notes()).singleElement().asString().contains("1 of them", "line 4");
  }

  @Test
  void keepsAColumnThatHasANameOrAValue() throws IOException {
    assertThat(rows(open(",a,_c2\n0,x,\n"))).containsExactly("{'_c0':0,'a':'x','_c2':null}");
    assertThat(rows(open("1,\n", UTF_8, "--no-header"))).containsExactly("{'_c0':1,'_c1':null}");
  }

  @Test
  void keepsAnyColumnName() throws IOException {
    assertThat(rows(open("_c1,a.b,c`d,*\n1,2,3,4\n")))
        .containsExactly("{'_c1':1,'a.b':2,'c`d':3,'*':4}");
  }

  @Test
  void keepsSpacesInsideQuotesOrOnRequest() throws IOException {
    assertThat(rows(open("a,b,c,d\n Blue Cab , \" x, y \" ,\" \",  \n")))
        .containsExactly("{'a':'Blue Cab','b':' x, y ','c':' ','d':null}");
    assertThat(rows(open("a,b,c\n 1, Blue Cab , \n", UTF_8, "--keep-spaces")))
        .containsExactly("{'a':1,'b':' Blue Cab ','c':' '}");
  }

  @Test
  void onlyTheFirstLineNamesTheDelimiter() throws IOException {
    assertThat(rows(open("sep=;\na;b,c\n1;x,y\n"))).containsExactly("{'a':1,'b,c':'x,y'}");
    assertThat(rows(open("sep=;\n1;x\n", UTF_8, "--no-header", "--delimiter", ";")))
        .containsExactly("{'_c0':1,'_c1':'x'}");
    assertThat(rows(open("a,b\nsep=,\n"))).containsExactly("{'a':'sep=','b':null}");
    assertThat(rows(open("sep=,b\n1,2\n"))).containsExactly("{'sep=':1,'b':2}");
    assertRefused("sep=,\na,b\n1\n", "Line 3", "has 1 field");
  }

  @Test
  void readsAFolderWhoseFilesWereSavedInDifferentWays() throws IOException {
    Path first = Files.createDirectory(folder.resolve("path=a%2Fb +"));
    Path second = Files.createDirectory(folder.resolve("path=c"));
    Files.writeString(first.resolve("1.csv"), "a,b\n1,x\n");
    Files.writeString(second.resolve("2.csv"), "\uFEFFsep=,\r\n,\r\na, b\r\n2, y\r\n", UTF_16LE);

    assertThat(rows(Input.open(folder, null, new CsvOptions())))
        .containsExactlyInAnyOrder("{'a':1,'b':'x','path':'a/b +'}", "{'a':2,'b':'y','path':'c'}");
  }

  @Test
  void readsOtherEncodings() throws IOException {
    String text = "\"a\nb\"\tname\r\n1\té\r\n";
    String row = "{'a\\nb':1,'name':'é'}";
    assertThat(rows(open("\uFEFF" + text, UTF_16LE))).containsExactly(row);
    assertThat(rows(open("\uFEFF" + text, UTF_16BE))).containsExactly(row);
    assertThat(rows(open(text, ISO_8859_1, "--encoding", "windows-1252"))).containsExactly(row);
    assertThat(rows(open("\uFEFF" + text, UTF_16LE, "--encoding", "UTF-16"))).containsExactly(row);
    assertThat(rows(open("\uFEFF" + text, Charset.forName("UTF-32LE")))).containsExactly(row);
    assertThatThrownBy(() -> open(text, ISO_8859_1)).hasMessageContaining("not UTF-8");
    assertThatThrownBy(() -> open("a\n".repeat(1 << 20) + "é", ISO_8859_1))
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void keepsAnyTextExactly() throws IOException {
    List<String> lineEnds = List.of("\n", "\r\n", "\r");
    List<String> pieces =
        List.of("a", "é", " ", ",", ";", "\"", "\\", "#", "'", "\n", "\r\n", "\r", "\t");
    Random random = new Random(1);
    List<List<String>> expected = new ArrayList<>();
    StringBuilder text = new StringBuilder("a,b\n");
    for (int row = 0; row < 2000; row++) {
      String[] values = {"", ""};
      for (int i = 0; i < values.length; i++) {
        while (values[i].isEmpty() || random.nextInt(3) > 0) {
          values[i] += pieces.get(random.nextInt(pieces.size()));
        }
        boolean bare = values[i].matches("(?![\"\\s])[^,\r\n]*(?<!\\s)") && random.nextBoolean();
        text.append(bare ? values[i] : '"' + values[i].replace("\"", "\"\"") + '"');
        text.append(i == 0 ? "," : lineEnds.get(random.nextInt(lineEnds.size())));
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
    assertRefused("a,b\n1,x\ry\n", "Line 3", "has 1 field");
    assertRefused("a,A\n1,2\n", "`A` twice");
    assertRefused("a;b\n1.234;5\n", "'1.234' on line 2", "--decimal-mark");
    assertRefused("a,b\n\"1,234\",5\n", "'1,234' on line 2", "--decimal-mark");
    assertRefused("a;b,c\n1;2,5\n", "--delimiter");
    assertRefused("PK\3\4\0\0", "Save a spreadsheet as CSV");
    assertRefused("\n", "holds no data");
    assertRefused("\"\"\n", "holds no data");
    assertRefused("sep=,\n,,\n \n", "holds no data");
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
