package io.keelson.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import io.keelson.wire.grpc.EventLoops;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rule finds a class that breaks it. */
class RulesTest {
    private static final JavaClasses OFFENDER = new ClassFileImporter().importClasses(Offender.class);

    /** Is read, and never run. */
    public static final class Offender {
        public List<ByteString> breakEveryRule(CompletableFuture<?> future, Socket socket, EventLoops loops) {
            LongSupplier clock = System::nanoTime;
            Executors.newSingleThreadExecutor().execute(future::join);
            return Stream.of(clock, Instant.now(), new Random(), Files.exists(Path.of("")), socket, loops)
                    .parallel()
                    .map(thing -> ByteString.EMPTY)
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "THREADS, Executors",
        "THREADS, parallel",
        "WAITS, join",
        "CLOCKS, nanoTime",
        "CLOCKS, Instant.now",
        "SOCKETS, Socket",
        "FILES, Files.exists",
        "UNSEEDED_RANDOMNESS, Random.<init>",
        "GRPC_OR_NETTY, EventLoops"
    })
    void theWorldInACoreIsFound(Rules.Worldly thing, String culprit) {
        assertFinds(thing.keptOutOf(alwaysTrue()), culprit);
    }

    @Test
    void aForeignTypeInAnApiIsFoundEvenAsATypeArgument() {
        assertFinds(Rules.exposeOnlyTheirOwnTypes(alwaysTrue()), "exposes com.google.protobuf.ByteString");
    }

    @Test
    void aDependencyOnAnotherModuleIsFound() {
        assertFinds(Rules.useOfKeelsonOnly(alwaysTrue(), List.of("io.keelson.architecture")), "EventLoops");
    }

    private static void assertFinds(ArchRule rule, String culprit) {
        assertThat(rule.evaluate(OFFENDER).getFailureReport().getDetails()).anyMatch(line -> line.contains(culprit));
    }
}
