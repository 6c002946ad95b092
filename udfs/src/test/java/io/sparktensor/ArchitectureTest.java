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
import java.util.List;
import java.util.stream.Stream;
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
          "internal.memory",
          "internal.protobuf",
          "internal.tensorproto",
          "internal.container",
          "internal.vector",
          "internal.options",
          "internal.layout",
          "internal.leaf",
          "internal.record",
          "internal.record.example",
          "internal.record.batch",
          "internal.infer",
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
    assertOnlyUses("internal.protobuf", "com.google.protobuf..");
    assertOnlyUses(
        "internal.tensorproto",
        "io.sparktensor.tensor",
        "io.sparktensor.internal.memory",
        "io.sparktensor.internal.protobuf",
        "com.google.protobuf..");
    assertOnlyUses(
        "proto",
        "io.sparktensor.tensor",
        "io.sparktensor.internal.tensorproto",
        "com.google.protobuf..");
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

  /** Each package of the spine may use those before it, and no others. */
  @Test
  void theArrowsPointOneWay() {
    List<String> order =
        List.of(
            "tensor",
            "internal.memory",
            "internal.protobuf",
            "internal.tensorproto",
            "proto",
            "internal.container",
            "internal.vector",
            "internal.options",
            "internal.layout",
            "internal.leaf",
            "internal.record.example",
            "internal.record.batch",
            "internal.record",
            "internal.infer",
            "arrow",
            "internal.spark",
            "internal.convert",
            "internal.hadoop",
            "internal.parquet",
            "internal.python",
            "internal.source");
    for (int i = 0; i < order.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(order.get(i)))
          .should()
          .dependOnClassesThat(
              JavaClass.Predicates.resideInAPackage("io.sparktensor..")
                  .and(
                      JavaClass.Predicates.resideOutsideOfPackages(
                          packages(order.subList(0, i + 1).toArray(String[]::new)))))
          .check(MAIN);
    }
  }

  @Test
  void theContainerKnowsNothingOfWhatARecordHolds() {
    assertOnlyUses(
        "internal.container",
        "io.sparktensor.tensor",
        "io.sparktensor.internal.memory",
        "io.sparktensor.internal.protobuf");
  }

  @Test
  void onlyAColumnTouchesRawMemoryOnItsOwn() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.vector\\.Column(Buffers)?")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.netty..")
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
