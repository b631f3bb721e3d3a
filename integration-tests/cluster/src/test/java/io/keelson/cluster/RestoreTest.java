package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.client.TopicChange;
import io.keelson.state.RestoreListener;
import io.keelson.state.RestoreProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The causes for which a store starts from nothing, and the cases that are none. */
@SuppressWarnings("try")
@Tag("long")
class RestoreTest extends WithCounting {
    @BeforeEach
    void countOnce() {
        createTopics(1);
        store = COUNTS.withChangelogSetting("delete.retention.ms", "0");
        writeKeyed(input, "a=x", "b=x");
        runUntil("a1", "b1");
    }

    @Test
    void filesThatAreBehindReplayOnlyWhatTheyLack() throws IOException {
        runElsewhere("b=x", "b2");
        writeKeyed(input, "a=x", "b=x");

        assertThat(runUntil("a2", "b3")).containsExactly("replayed 1");
    }

    @Test
    void filesThatDoNotOpenAreBuiltAgain() throws IOException {
        Files.delete(folder.resolve(application + "/counts-0/CURRENT"));
        writeKeyed(input, "a=x");

        assertThat(runUntil("a2")).containsSubsequence("DAMAGED_FILES", "replayed 2");
    }

    @Test
    void damageThatOnlyTheFunctionMeetsAbortsItsTransaction() throws IOException {
        writeKeyed(input, "c=x");
        runUntil("c1"); // Opening the store has moved its first keys to a table file.
        try (Stream<Path> files = Files.list(folder.resolve(application + "/counts-0"))) {
            Path keys = files.filter(file ->
                            file.toString().endsWith(".sst") && !Run.read(file).contains("checkpoints"))
                    .sorted()
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(keys);
            bytes[5] ^= 1;
            Files.write(keys, bytes);
        }
        writeKeyed(input, "c=x", "a=x");

        assertThat(runUntil("c1", "c2", "a2")).containsExactly("replayed 0", "DAMAGED_FILES", "replayed 3");
    }

    @Test
    void aChangelogThatWasCreatedAgainIsBelievedOverTheFiles() {
        cluster.admin().deleteTopic(changelog().topic());
        writeKeyed(input, "a=x");

        assertThat(runUntil("b1", "a1")).containsExactly("TOPIC_RECREATED", "replayed 0");
    }

    @Test
    void aChangelogThatIsReplacedUnderARunningInstanceStopsIt() {
        heard.clear();
        Running running = start(builder());
        try {
            await("the restore").until(() -> heard.contains("replayed 0"));
            cluster.admin().deleteTopic(changelog().topic());
            cluster.create(NewTopic.named(changelog().topic()).withSetting("cleanup.policy", "compact"));
            writeKeyed(input, "a=x");

            assertThat(running.ended())
                    .failsWithin(Sandbox.PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("was deleted while in use");
            assertThat(committed(output)).containsExactly("a1", "b1");
        } finally {
            running.stop().run();
        }
    }

    @Test
    void aKeyWhoseTombstoneHasGoneDoesNotComeBackFromOldFiles() throws IOException {
        runElsewhere("a", "a0");
        removeTombstones(changelog());
        writeKeyed(input, "a=x", "b=x");

        assertThat(runUntil("a0", "a1", "b2")).containsSubsequence("TOMBSTONES_REMOVED");
    }

    @Test
    void theRemovalOfItsOwnLastMarkerIsNoCause() {

        removeTombstones(changelog());
        writeKeyed(input, "a=x");

        assertThat(runUntil("a2")).containsExactly("replayed 0");
    }

    @Test
    void aRestoreWaitsForAnEarlierOwnersTransaction() {
        try (Producer<String, Long> earlier = Producer.builder(
                        cluster.bootstrap(), Serializers.strings(), Serializers.longs())
                .transactionalId(application)
                .build()) {
            earlier.initTransactions();
            earlier.beginTransaction();
            earlier.send(ProducerRecord.of(changelog().topic(), "a", 41L)).join();
            writeKeyed(input, "a=x");
            CompletableFuture<RestoreProgress> waiting = new CompletableFuture<>();
            RestoreListener listener = new RestoreListener() {
                @Override
                public void onRestoreProgress(RestoreProgress progress) {
                    waiting.complete(progress);
                }
            };
            try (Running running = start(builder().onRestore(listener))) {
                assertThat(waiting)
                        .succeedsWithin(Sandbox.PATIENCE)
                        .matches(progress -> progress.offset() < progress.endOffset());
                earlier.commitTransaction();

                awaitOutput("a1", "b1", "a42");
            }
        }
    }

    @Test
    void aCheckpointThatWasTrimmedAwayIsGivenUp() throws IOException {
        runElsewhere("b=x", "b2");
        cluster.admin().alterTopic(TopicChange.of(changelog().topic()).withSetting("cleanup.policy", "compact,delete"));
        cluster.admin().trim(Map.of(changelog(), 3L));
        writeKeyed(input, "a=x", "b=x");

        assertThat(runUntil("b2", "a1", "b3")).containsSubsequence("RECORDS_DELETED");
    }

    @Test
    void aGroupThatHasLostItsOffsetsMustBeToldWhereToGoOn() {
        cluster.admin().deleteGroup(application);
        assertThatThrownBy(counting(builder())::run)
                .hasMessageContainingAll("would count its input again", "group seek");

        cluster.keelson("group seek %s --topic %s --to latest".formatted(application, input))
                .succeeds();
        writeKeyed(input, "a=x");

        runUntil("a1", "b1", "a2");
    }

    private void runElsewhere(String record, String expected) throws IOException {
        Path own = folder;
        folder = SANDBOX.newFolder("elsewhere");
        writeKeyed(input, record);
        runUntil(expected);
        folder = own;
    }
}
