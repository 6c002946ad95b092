package io.sparktensor;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sparktensor.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.junit.jupiter.api.Test;

/** Which packages may know of which. */
class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sparktensor");

  private static final String[] WITHOUT_SPARK =
      packages(
          "tensor",
          "proto",
          "arrow",
          "internal.protobuf",
          "internal.tensorproto",
          "internal.container",
          "internal.record.example",
          "internal.device",
          "internal.device.tensorflow");

  private static String[] packages(String... names) {
    return Arrays.stream(names).map(name -> "io.sparktensor." + name).toArray(String[]::new);
  }

  private static void assertOnlyUses(String name, String... allowed) {
    classes()
        .that()
        .resideInAnyPackage(packages(name))
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            Stream.concat(
                    Stream.of("java..", "org.jspecify..", "io.sparktensor." + name),
                    Stream.of(allowed))
                .toArray(String[]::new))
        .check(MAIN);
  }

  @Test
  void theTensorLibraryStandsAlone() {
    assertOnlyUses("tensor");
    assertOnlyUses("internal.protobuf");
    assertOnlyUses(
        "internal.tensorproto",
        "io.sparktensor.tensor",
        "io.sparktensor.internal.protobuf",
        "com.google.protobuf..");
    assertOnlyUses(
        "proto",
        "io.sparktensor.tensor",
        "io.sparktensor.internal.tensorproto",
        "com.google.protobuf..");
    assertOnlyUses(
        "arrow", "io.sparktensor.tensor", "org.apache.arrow..", "com.fasterxml.jackson..");
  }

  @Test
  void theLowerPackagesNeedNoSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(WITHOUT_SPARK)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.apache.hadoop..", "scala..")
        .check(MAIN);
    noClasses()
        .that()
        .resideInAnyPackage(WITHOUT_SPARK)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage("io.sparktensor..")
                .and(JavaClass.Predicates.resideOutsideOfPackages(WITHOUT_SPARK)))
        .check(MAIN);
  }

  @Test
  void onlyTheRuntimeKnowsTensorFlow() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("internal.device.tensorflow"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.tensorflow..", "org.bytedeco..")
        .check(MAIN);
  }

  @Test
  void theDataSourceIsOnTop() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sparktensor", "io.sparktensor.internal.source")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("internal.source"))
        .check(MAIN);
  }

  /** {@link ColumnView} says why. */
  @Test
  void writingFeaturesLoadsNoColumnVector() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("internal.encode", "internal.batch"))
        .and()
        .haveNameNotMatching(".*\\.(ColumnView|TensorMaker)")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(ColumnVector.class)
        .check(MAIN);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void thePublicApiShowsNothingInternal() {
    Stream<JavaClass> shown =
        MAIN.stream()
            .filter(
                type ->
                    !type.getPackageName().contains(".internal")
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream());
    assertThat(shown.map(JavaClass::getName))
        .contains(Tensor.class.getName())
        .noneMatch(name -> name.contains(".internal.") || name.contains("protobuf"));
  }
}
