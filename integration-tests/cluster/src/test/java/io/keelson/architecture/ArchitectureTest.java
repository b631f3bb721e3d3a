package io.keelson.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.keelson.log.disk.FileDisk;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
    private static final JavaClasses KEELSON = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("io.keelson");

    private static final DescribedPredicate<JavaClass> CORES = resideInAnyPackage(
                    "io.keelson.replication..",
                    "io.keelson.quorum..",
                    "io.keelson.coordinator..",
                    "io.keelson.broker..",
                    "io.keelson.log..",
                    "io.keelson.server.api..",
                    "io.keelson.kafka.*..",
                    "io.keelson.client..")
            .and(DescribedPredicate.not(resideInAnyPackage(
                            "io.keelson.quorum.store..",
                            "io.keelson.kafka.socket..",
                            "io.keelson.client.threaded..",
                            "io.keelson.client.mock..")
                    .or(belongToAnyOf(FileDisk.class))));

    /** Each names the modules beneath it, so there can be no cycle. */
    enum Module {
        PROTO("batch loop model proto security settings wire"),
        QUORUM("quorum", PROTO),
        REPLICATION("replication", PROTO),
        CLIENT("client", PROTO),
        STATE("state", PROTO, CLIENT),
        TOOLS("tools", PROTO, CLIENT),
        LOG("log", PROTO, REPLICATION),
        COORDINATOR("coordinator", PROTO, REPLICATION),
        BROKER("broker", PROTO, QUORUM, REPLICATION, LOG, COORDINATOR),
        KAFKA("kafka", PROTO, QUORUM, REPLICATION, BROKER),
        CONSOLE("console", PROTO, QUORUM, CLIENT, TOOLS, BROKER),
        SERVER("server", PROTO, QUORUM, REPLICATION, LOG, BROKER, KAFKA, CONSOLE),
        DEV("dev", PROTO),
        CHAOS("chaos", PROTO, CLIENT, LOG, DEV),
        BENCH("bench", PROTO, CLIENT),
        CLI("cli", PROTO, CLIENT, TOOLS, LOG, BROKER, SERVER, DEV, CHAOS, BENCH),
        TESTKIT("testkit", CLIENT, CHAOS);

        private final List<String> packages;
        private final List<String> mayUse;

        Module(String names, Module... beneath) {
            packages = Stream.of(names.split(" "))
                    .map(name -> "io.keelson." + name + "..")
                    .toList();
            mayUse = Stream.concat(packages.stream(), Stream.of(beneath).flatMap(module -> module.packages.stream()))
                    .toList();
        }
    }

    @ParameterizedTest
    @EnumSource
    void coresHaveNoneOfTheirOwn(Rules.Worldly thing) {
        thing.keptOutOf(CORES).check(KEELSON);
    }

    @Test
    void theSdkExposesOnlyItsOwnTypes() {
        Rules.exposeOnlyTheirOwnTypes(
                        resideInAnyPackage("io.keelson.client", "io.keelson.client.mock", "io.keelson.state"))
                .check(KEELSON);
    }

    @Test
    void theTestKitRunsInItsUsersJvmWithNoLibraryButJUnit() {
        classes()
                .that()
                .resideInAPackage("io.keelson.testkit")
                .and()
                .haveNameNotMatching(".*Supervisor.*")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.keelson.testkit", "java..", "org.junit..", "org.jspecify..", "")
                .check(KEELSON);
    }

    @ParameterizedTest
    @EnumSource
    void aModuleUsesOnlyThoseBeneathIt(Module module) {
        Rules.useOfKeelsonOnly(resideInAnyPackage(module.packages.toArray(String[]::new)), module.mayUse)
                .check(KEELSON);
    }

    @Test
    void everyClassBelongsToAModule() {
        String[] known = Stream.of(Module.values())
                .flatMap(module -> module.packages.stream())
                .toArray(String[]::new);

        classes().should().resideInAnyPackage(known).check(KEELSON);
    }
}
