package io.sparktensor.examples.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;

/** Spark drops all but the first value on a line, and doesn't say where a malformed line is. */
final class JsonLines {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private JsonLines() {}

  static void check(Path file) throws IOException {
    long number = 1;
    try (BufferedReader lines = TextFiles.read(file, UTF_8, ByteOrderMark.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        try (JsonParser parser = JSON.createParser(line)) {
          parser.nextToken();
          if (parser.skipChildren().nextToken() != null) {
            throw InputException.notJsonLines(file, number, "It holds a second value");
          }
        }
      }
    } catch (JsonProcessingException e) {
      throw InputException.notJsonLines(
          file, number, e.getOriginalMessage().split("[:(]", 2)[0].strip());
    } catch (CharacterCodingException e) {
      throw InputException.jsonNotUtf8(file);
    }
  }
}
