package io.sparktensor.internal.python;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.tensor.TensorException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The text, and the refusals. {@code .ci/run python} runs such text in TensorFlow. */
class PythonParserTest {
  /** Takes options as {@code key=value;key=value}. */
  private static String parserOf(String ddl, String options) {
    return PythonParser.forRows(
        StructType.fromDDL(ddl),
        Stream.of(options.split(";"))
            .filter(option -> !option.isEmpty())
            .map(option -> option.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }

  @Test
  void aBatchWithZeroDefaultsIgnoresItsNulls() {
    assertThat(parserOf("n INT", "recordType=Batch")).contains("n/_valid");
    assertThat(parserOf("n INT", "recordType=Batch;default=zero")).doesNotContain("n/_valid");
    assertThat(parserOf("n FLOAT", "recordType=Batch;default.n=-0.0")).contains("n/_valid");
  }

  @Test
  void namesBecomeAsciiLiterals() {
    StructType schema = new StructType().add("\"\\\né名🙂", DataTypes.LongType);

    assertThat(PythonParser.forRows(schema, Map.of()))
        .contains("\"\\\"\\\\\\x0a\\xe9\\u540d\\U0001f642\": tf.io");
  }

  @Test
  void partitionColumnsAreLeftOut() {
    assertThat(parserOf("day DATE, n INT, hour INT", "PARTITIONBY=Day, hour"))
        .isEqualTo(parserOf("n INT", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n INT                   | default=0                                       | Use zero
          n INT                   | default.m=0                                     | names no column
          n ARRAY<INT>            | default.n=0                                     | is an empty row
          n INT, N INT            | default.n=0                                     | differ only in case
          n INT                   | default.n=1.5                                   | that int64 holds
          n INT                   | default.n=1 + evil()                           | that int64 holds
          n INT                   | recordType=Batch;default.n=2147483648           | that int32 holds
          n INT                   | recordType=Batch;dtype.n=uint8;default.n=-1     | that uint8 holds
          n FLOAT                 | encoding=tensor;dtype.n=float16;default.n=70000 | that float16 holds
          n DOUBLE                | default.n=1e39                                  | that float32 holds
          n BOOLEAN               | default.n=yes                                   | cannot be 'yes'
          n INT                   | partitionBy=day                                 | partitionBy has `day`
          n INT                   | partitionBy=n                                   | No column would be
          n INT, m INT            | partitionBy=m;shape.m=1                         | partition columns are not
          n INT, n STRUCT<m: INT> | mode=FAILFAST                                   | both have the key `n`
          n INT                   | compression=org.example.Codec                   | TensorFlow cannot read
          """)
  void refuses(String ddl, String options, String message) {
    assertThatThrownBy(() -> parserOf(ddl, options))
        .isInstanceOf(TensorException.class)
        .hasMessageContaining(message);
  }
}
