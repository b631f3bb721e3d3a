package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelson.client.NewTopic;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicSetting;
import io.keelson.state.Guarantee;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("try")
class StatefulProcessorTest extends WithCounting {
    @Test
    void updatesOfOneTransactionAreMergedInAChangelogThatIsCreatedToMatch() {
        createTopics(3);
        store = COUNTS.withChangelogSetting("delete.retention.ms", "1234").withChangelogReplicationFactor(2);
        writeKeyed(input, Collections.nCopies(200, "a=x").toArray(String[]::new));

        runUntil("a200");

        TopicDescription changelog = cluster.admin().describeTopic(changelog().topic());
        assertThat(changelog.partitions())
                .hasSize(3)
                .allMatch(partition -> partition.replicas().size() == 2);
        assertThat(changelog.settings())
                .contains(
                        new TopicSetting("cleanup.policy", "compact", false),
                        new TopicSetting("delete.retention.ms", "1234", false));
        assertThat(committed(changelog.name())).hasSizeBetween(1, 10);
    }

    @Test
    void aFullCacheEndsTheTransaction() {
        createTopics(1);
        writeKeyed(input, "a=x", "a=x", "a=x");

        try (Running running = start(builder().cacheBytes(1))) {
            awaitOutput("a1", "a2", "a3");
        }

        assertThat(committed(changelog())).hasSize(3);
    }

    @Test
    void whatWasNotCommittedNeverReachesTheFilesSoTheNextRunReplaysNothing() {
        createTopics(1);
        writeKeyed(input, "a=x");
        assertThat(runUntil("a1")).containsExactly("NO_FILES", "replayed 0");
        writeKeyed(input, "a=x");
        RuntimeException bug = new IllegalStateException("A bug");
        afterEach = record -> {
            throw bug;
        };
        assertThatThrownBy(counting(builder())::run).isSameAs(bug);

        afterEach = record -> {};

        assertThat(runUntil("a1", "a2")).containsExactly("replayed 0");
    }

    @ParameterizedTest
    @EnumSource
    void anInstanceThatStallsLosesItsPartitionAndItsUpdatesCountForNothing(Guarantee guarantee) throws IOException {
        createTopics(1);
        writeKeyed(input, "a=x");
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        afterEach = record -> {
            heard.add("stalled");
            resumed.join();
        };
        try (Running sleeper = start(builder(member(application).maxPollInterval(Duration.ofSeconds(2)), List.of(input))
                .outputGuarantee(guarantee))) {
            afterEach = record -> {};
            try {
                await("the stall").until(() -> heard.contains("stalled"));
                writeKeyed(input, "a=x");
                try (Running heir =
                        start(builder().stateFolder(SANDBOX.newFolder("heir")).outputGuarantee(guarantee))) {
                    await("the heir's work").until(() -> !committed(changelog()).isEmpty());
                }
            } finally {
                resumed.complete(null);
            }
            writeKeyed(input, "a=x");
            await("the sleeper's return").until(() -> committed(output).contains("a3"));
        }

        assertThat(committed(output))
                .isEqualTo(
                        guarantee == Guarantee.EXACTLY_ONCE
                                ? List.of("a1", "a2", "a3")
                                : List.of("a1", "a1", "a2", "a3"));
    }

    @Test
    void inputsShareTheStoreOfTheirPartitionNumberAndANewInstanceTakesItsShare() throws IOException {
        createTopics(2);
        String second = cluster.create(NewTopic.named(application + ".more").withPartitions(2))
                .topic();
        List<String> inputs = List.of(input, second);
        writeKeyed(input, "a=x", "d=x");
        try (Running first = start(builder(member(application), inputs).keepUnusedCopies(Duration.ZERO))) {
            awaitOutput("a1", "d1");
            heard.clear();
            try (Running newcomer =
                    start(builder(member(application), inputs).stateFolder(SANDBOX.newFolder("newcomer")))) {
                await("an even group")
                        .untilAsserted(() -> assertThat(cluster.admin()
                                        .describeGroup(application)
                                        .members())
                                .hasSize(2)
                                .allMatch(member -> member.partitions().size() == 2));
                writeKeyed(second, "a=x", "d=x");
                awaitOutput("a1", "d1", "a2", "d2");
                assertThat(heard).containsOnlyOnce("NO_FILES");
                await("the deletion of the copy that moved")
                        .untilAsserted(() -> assertThat(
                                        folder.resolve(application).toFile().list())
                                .filteredOn(name -> name.startsWith("counts"))
                                .hasSize(1));
            }
        }
    }

    @Test
    void aStoreInMemoryIsReadAgainAndOneWithNoChangelogKeepsItsOwnFiles() {
        createTopics(1);
        store = COUNTS.withoutChangelog();
        writeKeyed(input, "a=x");
        runUntil("a1");
        writeKeyed(input, "a=x");
        assertThat(runUntil("a2")).isEmpty();
        assertThat(cluster.admin().listTopics()).doesNotContain(changelog().topic());

        store = COUNTS.inMemory();
        writeKeyed(input, "b=x");
        runUntil("b1");
        writeKeyed(input, "b=x");
        assertThat(runUntil("b2")).containsExactly("NO_FILES", "replayed 1");
    }

    @Test
    void topicsThatDoNotFitAreRefusedWithTheRemedy() {
        createTopics(2);
        assertThatThrownBy(counting(builder(member(application), List.of(input, output)))::run)
                .hasMessageContainingAll("has 2 partitions", "has 1", "topic alter");

        cluster.create(NewTopic.named(changelog().topic()).withPartitions(2));
        assertThatThrownBy(counting(builder())::run).hasMessageContaining("Set its cleanup.policy to compact");

        assertThatThrownBy(() -> counting(builder(member("../up"), List.of(input))))
                .hasMessageContaining("group.id cannot be");
    }
}
