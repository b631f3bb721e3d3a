package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.chaos.history.Findings;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.HistoryChecker;
import io.keelson.chaos.history.Outcome;
import io.keelson.chaos.history.Values;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.chaos.workload.Load;
import io.keelson.chaos.workload.Reader;
import io.keelson.client.Admin;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.log.disk.FileDisk;
import io.keelson.loop.Loop;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.wire.grpc.Dialling;
import io.keelson.wire.grpc.EventLoops;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** A steady writer with {@code acks=all} and a reader, whose history is checked at the end. */
public final class CheckedLoad implements AutoCloseable {
    private final CompletableFuture<Object> broken = new CompletableFuture<>();
    private final History history = new History();

    private final Map<String, String> settings;
    private final List<TopicPartition> partitions;
    private final EventLoops loops;
    private final Loop loop;
    private final io.keelson.chaos.workload.Writer writer;
    private final List<Reader> readers = new ArrayList<>();

    CheckedLoad(Cluster cluster, List<TopicPartition> partitions) {
        this(Map.of("bootstrap.servers", cluster.bootstrap()), partitions, 500);
    }

    public CheckedLoad(Map<String, String> settings, List<TopicPartition> partitions, int recordsPerSecond) {
        this.settings = settings;
        this.partitions = partitions;
        this.loops = EventLoops.start(
                "load",
                1,
                true,
                Dialling.ofClient(ClientSettings.CATALOG.parse(settings)),
                broken::completeExceptionally);
        this.loop = loops.loops().get(0);
        this.writer = ask(() -> new io.keelson.chaos.workload.Writer(
                "the writer",
                context(),
                ProducerSettings.CATALOG.parse(settings),
                new Load(partitions, recordsPerSecond, Values.MIN_BYTES, 200),
                (partition, sentNanos, nowNanos) -> {}));
        addReader("the tailing reader");
    }

    /** Waits until every partition has acknowledged a write that was sent after this call began. */
    public void awaitProgress() {
        long nanos = loop.nowNanos();
        await("writes go on").until(() -> ask(() -> writer.hasCommittedEverywhereSince(nanos)));
    }

    void finish(Cluster cluster) throws IOException {
        finish(
                cluster.admin(),
                () -> cluster.ids().forEach(cluster::terminate),
                id -> cluster.node(id).dataFolder());
    }

    /** Reads everything again, stops the nodes, and requires that no send failed and that every replica is whole. */
    public void finish(Admin admin, Runnable stopNodes, IntFunction<Path> dataFolders) throws IOException {
        awaitProgress();
        loop.execute(writer::stop);
        await("every send ends").until(() -> ask(writer::isSettled));
        addReader("the final reader");
        await("everything is read").until(() -> ask(() -> readers.stream().allMatch(Reader::hasCaughtUp)));
        List<PartitionDescription> placed = partitions.stream()
                .map(partition ->
                        admin.describeTopic(partition.topic()).partitions().get(partition.partition()))
                .toList();
        loops.close();
        stopNodes.run();
        for (PartitionDescription partition : placed) {
            for (int id : partition.replicas()) {
                Path folder = Cluster.segments(dataFolders.apply(id), partition.topicPartition())
                        .get(0)
                        .getParent();
                history.addReplica(id, partition.topicPartition())
                        .sawFolder(new FileDisk(), folder, System.currentTimeMillis());
            }
        }
        Findings findings = HistoryChecker.check(history);
        assertThat(findings.isClean()).as("%s", findings).isTrue();
        assertThat(history.writes().count(Outcome.REFUSED) + history.writes().count(Outcome.UNKNOWN))
                .as("failed sends")
                .isZero();
    }

    @Override
    public void close() {
        loops.close();
    }

    private void addReader(String name) {
        ask(() -> readers.add(new Reader(name, context(), ConsumerSettings.CATALOG.parse(settings), partitions)));
    }

    private ClientContext context() {
        return new ClientContext(
                loop, loops.dialer(loop), new SplittableRandom(readers.size()), history, trouble -> {});
    }

    private <T> T ask(Supplier<T> question) {
        CompletableFuture<T> answer = CompletableFuture.supplyAsync(question, loop);
        CompletableFuture.anyOf(broken, answer).join();
        return answer.join();
    }
}
