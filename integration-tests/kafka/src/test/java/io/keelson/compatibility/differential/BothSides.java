package io.keelson.compatibility.differential;

import static org.junit.jupiter.api.Assertions.fail;

import io.keelson.cluster.Sandbox;
import io.keelson.compatibility.ApacheKafka;
import io.keelson.compatibility.Brokers;
import io.keelson.compatibility.KeelsonBrokers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs each {@link Scenario} against both clusters, which start once for all classes. It leaves each side's replies in
 * {@code target/differential}, and all the mismatches of the run in {@code mismatches.txt} there.
 */
final class BothSides implements InvocationInterceptor, ParameterResolver {
    private static final Path REPORTS = Path.of("target", "differential");

    /** Both clusters have these, beside those of {@link ApacheKafka} that make Kafka's defaults Keelson's. */
    private static final Map<String, String> SETTINGS =
            Map.of("auto.create.topics.enable", "true", "auto.leader.rebalance.enable", "false");

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Side.class;
    }

    /** JUnit's own call is skipped, so it needs no side. */
    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null;
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws IOException {
        invocation.skip();
        ExtensionContext root = context.getRoot();
        root.getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Clusters.class, type -> new Clusters(root), Clusters.class)
                .run(context);
    }

    private static final class Clusters implements AutoCloseable {
        private final Sandbox sandbox = new Sandbox();
        private final List<String> report = new ArrayList<>();
        private final ExtensionContext root;
        private final ApacheKafka kafka;
        private final KeelsonBrokers keelson;

        Clusters(ExtensionContext root) {
            this.root = root;
            try {
                sandbox.beforeAll(root);
                Files.createDirectories(REPORTS);
                kafka = ApacheKafka.launch(sandbox, SETTINGS);
                keelson = KeelsonBrokers.start(sandbox, SETTINGS);
                kafka.awaitReady();
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }

        void run(ExtensionContext scenario) throws IOException {
            String name = scenario.getRequiredTestClass().getSimpleName().replace("DifferentialTest", "") + "."
                    + scenario.getRequiredTestMethod().getName();
            CompletableFuture<Transcript> onKafka =
                    CompletableFuture.supplyAsync(() -> play(scenario, name, kafka), task -> new Thread(task).start());
            Transcript actual = play(scenario, name, keelson);
            Transcript expected = onKafka.join();
            Files.writeString(REPORTS.resolve(name + ".kafka.txt"), expected.toString());
            Files.writeString(REPORTS.resolve(name + ".keelson.txt"), actual.toString());

            List<String> mismatches =
                    Comparison.of(expected, actual, Files.readString(Sandbox.CHECKOUT.resolve("docs/kafka.md")));
            if (!mismatches.isEmpty()) {
                report.add(name);
                mismatches.forEach(line -> report.add("  " + line));
            }
            try {
                keelson.assertUntroubled();
            } catch (AssertionError trouble) {
                sandbox.testFailed(scenario, trouble);
                throw trouble;
            }
            if (!mismatches.isEmpty()) {
                fail("Keelson differs from Kafka:\n" + String.join("\n", mismatches));
            }
        }

        private static Transcript play(ExtensionContext scenario, String name, Brokers brokers) {
            Transcript transcript = new Transcript();
            Method method = scenario.getRequiredTestMethod();
            method.setAccessible(true);
            try (Side side = new Side(brokers, name, transcript)) {
                method.invoke(scenario.getRequiredTestInstance(), side);
            } catch (InvocationTargetException thrown) {
                transcript.breakOff(thrown.getCause());
            } catch (IllegalAccessException | IOException cause) {
                transcript.breakOff(cause);
            }
            return transcript;
        }

        @Override
        public void close() throws IOException {
            keelson.close();
            sandbox.afterAll(root);
            Files.write(REPORTS.resolve("mismatches.txt"), report);
        }
    }
}
