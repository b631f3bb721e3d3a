package io.keelson.broker;

import io.keelson.log.LogStore;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.quorum.ClusterView;
import io.keelson.replication.Leader;
import io.keelson.replication.MoveThrottle;
import io.keelson.replication.Replicas;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** Divides a node's partitions among its data loops. Any thread may call it. */
final class Shards {
    private final List<Shard> shards = new ArrayList<>();
    private final Path dataDir;
    private final Settings settings;
    private final MoveThrottle throttle = new MoveThrottle();
    private final LogStore logs;
    private final Traffic traffic;
    private final Recovery recovery;

    Shards(NodeConfig config, NodeEnvironment environment, LogStore logs, ControlCalls control) {
        this.dataDir = config.dataDir().toAbsolutePath().normalize();
        this.settings = config.settings();
        int count = environment.data().size();
        this.logs = logs;
        this.traffic = new Traffic(environment.metrics());
        this.recovery = new Recovery(count, environment.metrics());
        Shard.Shared shared = new Shard.Shared(config, logs, control, throttle, recovery, environment.metrics());
        for (NodeEnvironment.Lane lane : environment.data()) {
            int index = shards.size();
            shards.add(new Shard(
                    shared,
                    lane,
                    id -> indexOf(id, count) == index,
                    new LeaderRouter(config.nodeId(), lane, this, control)));
        }
        environment
                .metrics()
                .registerGauge(
                        "broker.transactions.oldest.millis",
                        () -> shards.stream()
                                .mapToLong(shard -> shard.replicas().oldestTransactionMillis())
                                .max()
                                .orElse(0));
    }

    /** Runs the task on the loop that owns the partition. Tasks from one thread run in the order given. */
    void onOwner(PartitionId partition, Consumer<Shard> task) {
        Shard owner = ownerOf(partition);
        owner.loop().execute(() -> task.accept(owner));
    }

    /** Asks each shard on its own loop, and gives all their answers on the caller's. */
    <T> void askEach(Function<Shard, T> question, Loop caller, Consumer<List<T>> done) {
        List<T> answers = new ArrayList<>();
        onEach(shard -> {
            T answer = question.apply(shard);
            caller.execute(() -> {
                answers.add(answer);
                if (answers.size() == shards.size()) {
                    done.accept(answers);
                }
            });
        });
    }

    Traffic traffic() {
        return traffic;
    }

    Recovery recovery() {
        return recovery;
    }

    /** See {@link LogStore#spareBytes}. */
    long spareBytes() {
        return logs.spareBytes();
    }

    /** The folder that holds the logs of them all. */
    Path dataDir() {
        return dataDir;
    }

    /** The same, for a task that needs the partition to be led here. */
    void onLeader(PartitionId partition, Consumer<Leader> task, Consumer<Refusal> otherwise) {
        onOwner(partition, shard -> shard.leaderForClients(partition).handle(task, otherwise));
    }

    Endpoint<LeaderFrame, FollowerFrame> replicationEndpoint() {
        return Replicas.endpoint(
                shards.stream().map(Shard::replicas).toList(), id -> ownerOf(id).replicas());
    }

    LeaderRouter routerOn(Loop loop) {
        return shards.stream()
                .filter(shard -> shard.loop().equals(loop))
                .findFirst()
                .orElseThrow()
                .router();
    }

    void start() {
        onEach(shard -> shard.replicas().start());
    }

    void onView(ClusterView view) {
        throttle.setRate(ClusterSettings.effective(view.image().cluster().settings(), settings)
                .get(ClusterSettings.MOVE_MAX_BYTES_PER_SECOND));
        traffic.onImage(view.image());
        onEach(shard -> shard.onView(view));
    }

    void close(Loop caller, Runnable done) {
        AtomicInteger open = new AtomicInteger(shards.size());
        onEach(shard -> {
            shard.close();
            if (open.decrementAndGet() == 0) {
                caller.execute(done);
            }
        });
    }

    private void onEach(Consumer<Shard> task) {
        shards.forEach(shard -> shard.loop().execute(() -> task.accept(shard)));
    }

    private Shard ownerOf(PartitionId partition) {
        return shards.get(indexOf(partition, shards.size()));
    }

    /** Scatters a topic's partitions, since those that one node leads are often evenly spaced. */
    private static int indexOf(PartitionId partition, int count) {
        long mixed = (partition.topic().low() + partition.index()) * 0x9E3779B97F4A7C15L;
        return (int) (mixed >>> 33) % count;
    }
}
