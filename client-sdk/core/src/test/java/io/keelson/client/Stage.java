package io.keelson.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.client.session.SessionOptions;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.settings.Catalog;
import io.keelson.settings.Settings;
import io.keelson.wire.MemoryNetwork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A {@link FakeCluster} and one client's session, on a manual loop. */
public final class Stage {
    public static final Address CLIENT = new Address("client", 1);

    public final ManualLoop loop = new ManualLoop();
    public final MemoryNetwork network = new MemoryNetwork(loop);
    public final FakeCluster cluster = new FakeCluster(loop);
    public final MetricRegistry metrics = new MetricRegistry();
    public final List<Trouble> troubles = new ArrayList<>();

    public Stage() {
        for (int id = 1; id <= 3; id++) {
            cluster.addNode(id, addressOf(id));
            start(id);
        }
    }

    public static Address addressOf(int id) {
        return new Address("node" + id, 7400);
    }

    /** Reads settings written as name=value. Only node 3 is a bootstrap address, unless they say otherwise. */
    public static Settings settings(Catalog catalog, String... lines) {
        Map<String, String> given = new TreeMap<>(Map.of("bootstrap.servers", "node3:7400"));
        Arrays.stream(lines).map(line -> line.split("=")).forEach(parts -> given.put(parts[0], parts[1]));
        return catalog.parse(given);
    }

    public ClusterSession connect(Settings settings) {
        return new ClusterSession(
                loop, network.dialer(CLIENT), new SplittableRandom(1), SessionOptions.from(settings), troubles::add);
    }

    public void start(int id) {
        network.listen(addressOf(id), cluster.nodes.get(id).endpoints());
    }

    public void kill(int id) {
        network.kill(addressOf(id));
    }

    public void silence(int id) {
        network.silence(addressOf(id), CLIENT);
        network.silence(CLIENT, addressOf(id));
    }

    /** Runs the loop until the operation has ended, and returns its value or throws its failure. */
    public <T> T await(Consumer<Reply<T>> operation) {
        List<Supplier<T>> endings = new ArrayList<>();
        operation.accept(Reply.of(
                value -> endings.add(() -> value),
                failure -> endings.add(() -> {
                    throw failure;
                })));
        loop.runUntil("the operation ends", 100_000, () -> !endings.isEmpty());
        assertThat(endings).hasSize(1);
        return endings.get(0).get();
    }

    /** The failure of an operation that must fail. */
    public <T> KeelsonException failureOf(Consumer<Reply<T>> operation) {
        return assertThrows(KeelsonException.class, () -> await(operation));
    }
}
