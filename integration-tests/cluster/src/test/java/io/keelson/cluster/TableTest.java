package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.state.Codec;
import io.keelson.state.RebuildCause;
import io.keelson.state.Table;
import io.keelson.state.TableBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class TableTest extends WithTransactions {
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @Test
    void itShowsTheLatestCommittedValueOfEachKeyOfEveryPartition() {
        TopicPartition first = create("prices", 2);
        writeKeyed("prices", "a=1", "b=1", "d=1", "a=2", "b");
        cluster.write(first, "no key");
        try (Table<String, String> table = tableOf("prices").build();
                Producer<String, String> producer = start(cluster.producer(), "prices")) {
            write(producer, "aborted", first);
            assertThatThrownBy(() -> table.awaitCaughtUp(Duration.ofMillis(500)))
                    .hasMessageContaining("has not caught up");
            producer.abortTransaction();
            table.awaitCaughtUp(Sandbox.PATIENCE);
            assertThat(table.all()).containsExactly(Map.entry("a", "2"), Map.entry("d", "1"));
            assertThat(heard)
                    .containsSubsequence("a=1", "a=2")
                    .containsSubsequence("b=1", "b=null")
                    .hasSize(5);

            cluster.admin().alterTopic(TopicChange.of("prices").withPartitions(3));
            producer.beginTransaction();
            producer.send(ProducerRecord.of("prices", "z", "9").withPartition(2));
            producer.commitTransaction();
            await("the new partition").until(() -> table.get("z").isPresent());
        }
    }

    @Test
    void inAFolderItGoesOnFromWhereItWasUnlessItHasMissedTombstones() throws IOException {
        TopicPartition partition = create("stock", 1);
        Path folder = SANDBOX.newFolder("table");
        writeKeyed("stock", "a=1", "b=1");
        assertThat(contentsIn(folder)).containsExactly("a=1", "b=1");

        writeKeyed("stock", "c=1");
        assertThat(contentsIn(folder)).containsExactly("a=1", "b=1", "c=1");
        assertThat(heard).containsExactly("c=1");

        writeKeyed("stock", "a");
        removeTombstones(partition);
        assertThat(contentsIn(folder)).containsExactly("b=1", "c=1");
        assertThat(heard).contains("TOMBSTONES_REMOVED");
    }

    @Test
    void itWaitsForItsTopicAndStartsAgainWithEachNewOne() {
        Table<String, String> table = tableOf("rates").build();
        try (table) {
            await("the cause")
                    .untilAsserted(() -> assertThatThrownBy(() -> table.awaitCaughtUp(Duration.ofMillis(100)))
                            .hasMessageContaining("no topic 'rates'"));
            create("rates", 3);
            writeKeyed("rates", "a=1", "b=1", "d=1");
            table.awaitCaughtUp(Sandbox.PATIENCE);
            assertThat(table.all()).hasSize(3);

            cluster.admin().deleteTopic("rates");
            await("an empty table").until(() -> table.all().findAny().isEmpty());
            create("rates", 1);
            writeKeyed("rates", "z=1");
            table.awaitCaughtUp(Sandbox.PATIENCE);
            assertThat(table.all()).containsExactly(Map.entry("z", "1"));
            assertThat(heard).contains("TOPIC_RECREATED");
        }
        assertThatThrownBy(() -> table.get("z")).hasMessageContaining("closed");
    }

    private static TopicPartition create(String topic, int partitions) {
        return cluster.create(NewTopic.named(topic)
                .withPartitions(partitions)
                .withSetting("cleanup.policy", "compact")
                .withSetting("delete.retention.ms", "0")
                .withSetting("min.cleanable.dirty.ratio", "1"));
    }

    private List<String> contentsIn(Path folder) {
        heard.clear();
        try (Table<String, String> table = tableOf("stock").inFolder(folder).build()) {
            table.awaitCaughtUp(Sandbox.PATIENCE);
            return table.all().map(String::valueOf).toList();
        }
    }

    private TableBuilder<String, String> tableOf(String topic) {
        return Table.builder(cluster.bootstrap(), topic, Codec.strings(), Codec.strings())
                .onChange(new Table.Listener<>() {
                    @Override
                    public void onChange(String key, String value) {
                        heard.add(key + "=" + value);
                    }

                    @Override
                    public void onRebuild(RebuildCause cause) {
                        if (cause != RebuildCause.NO_FILES) {
                            heard.add(cause.name());
                        }
                    }
                });
    }
}
