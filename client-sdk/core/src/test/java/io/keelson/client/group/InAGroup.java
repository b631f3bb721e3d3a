package io.keelson.client.group;

import io.keelson.client.Deserializers;
import io.keelson.client.FakeCluster;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Stage;
import io.keelson.client.TopicPartition;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.session.ClusterSession;
import io.keelson.model.TopicId;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A group's consumer on a fake cluster, for the tests of groups to extend. Each partition has one record. */
abstract class InAGroup {
    static final TopicPartition FIRST = new TopicPartition("orders", 0);
    static final TopicPartition SECOND = new TopicPartition("orders", 1);

    final Stage stage = new Stage();
    final FakeCluster cluster = stage.cluster;
    final FakeCoordinator coordinator = new FakeCoordinator(stage.loop);
    final TopicId orders = cluster.create("orders", 2).id();
    final List<String> events = new ArrayList<>();

    Assignment<String, String> assignment;
    GroupReader<String, String> reader;

    void startNodes() {
        cluster.nodes.forEach((id, node) -> {
            stage.kill(id);
            stage.network.listen(
                    node.address,
                    Stream.concat(node.endpoints().stream(), coordinator.endpoints().stream())
                            .toList());
        });
    }

    void connect(String... lines) {
        startNodes();
        append(0, "a0");
        append(1, "a1");
        Settings settings = Stage.settings(
                ConsumerSettings.CATALOG,
                Stream.concat(Stream.of("group.id=billing", "auto.offset.reset=earliest"), Stream.of(lines))
                        .toArray(String[]::new));
        ClusterSession session = stage.connect(settings);
        Fetcher fetcher = new Fetcher(session, ConsumerOptions.from(settings), stage.metrics);
        assignment =
                new Assignment<>(fetcher, Deserializers.strings(), Deserializers.strings(), stage.metrics, () -> {});
        reader = new GroupReader<>(
                session, GroupOptions.from(settings).orElseThrow(), assignment, stage.metrics, () -> {});
    }

    /** Subscribes, and is granted both partitions. */
    void join(String... lines) {
        connect(lines);
        reader.subscribe(Subscription.to(List.of("orders")));
        coordinator.grant(orders, 0, 1);
    }

    void append(int partition, String value) {
        cluster.append(cluster.partition("orders", partition), value);
    }

    /** Runs an application's rounds for this long, and returns what it read. */
    List<String> pollFor(long millis) {
        List<String> values = new ArrayList<>();
        for (long passed = 0; passed < millis; passed += 10) {
            for (Optional<Rebalance> next; (next = reader.beginRebalance()).isPresent(); reader.endRebalance()) {
                events.add(next.get().kind() + " " + next.get().partitions());
            }
            reader.poll().forEach(record -> values.add(record.value()));
            stage.loop.advance(10);
        }
        return values;
    }

    static Map<TopicPartition, OffsetAndMetadata> at(TopicPartition partition, long offset) {
        return Map.of(partition, OffsetAndMetadata.of(Position.at(offset)));
    }

    KeelsonException failureOfCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return stage.<Map<TopicPartition, OffsetAndMetadata>>failureOf(reply -> reader.commit(offsets, reply));
    }
}
