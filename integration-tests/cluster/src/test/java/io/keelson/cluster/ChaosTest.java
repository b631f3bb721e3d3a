package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.chaos.FaultKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
class ChaosTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    /** Each step has its own limit, so the usual one for a whole test would only measure the machine. */
    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void oneRoundOfEveryFaultLosesNothingAndLeavesOnlyItsReport() throws IOException {
        Path folder = SANDBOX.newFolder("chaos");
        Path report = folder.resolve("report.html");

        Run chaos = SANDBOX.start("chaos", "--seed", 1, "--rounds", 1, "--secure", "--dir", folder, "--report", report);
        // Each fault has the full patience, since a slow machine takes more than that for all of them.
        for (int turn = 1; turn <= FaultKind.values().length; turn++) {
            int begun = turn;
            Sandbox.await("fault " + begun).until(() -> faultsBegunBy(chaos) >= begun || !chaos.isAlive());
        }
        List<ProcessHandle> started = chaos.handle().descendants().toList();

        assertThat(chaos.awaitOut("coordinator takeovers").out())
                .contains("No anomalies", FaultKind.values().length + " faults")
                .containsPattern("Clean-up: [1-9]\\S* compactions, [1-9]\\S* tombstones removed,"
                        + " [1-9]\\S* segments expired, [1-9]")
                .containsPattern("Bank: [1-9]\\S* transactions committed, [1-9].* [1-9]\\S* coordinator takeovers");
        chaos.succeeds();
        assertThat(Run.read(report)).contains("No anomalies", "<svg");
        assertThat(folder.toFile().list()).containsExactly("report.html");
        assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    }

    private static long faultsBegunBy(Run chaos) {
        String progress = chaos.err();
        return Stream.of(FaultKind.values())
                .filter(kind -> progress.contains(" s  " + kind + ": "))
                .count();
    }
}
