package io.keelson.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import io.keelson.wire.MemoryNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Whole control planes on one loop, whose stores and data folders outlive their processes. */
final class ControlCluster {
    final ManualLoop loop = new ManualLoop();
    final MemoryNetwork network = new MemoryNetwork(loop);

    private final SortedMap<Integer, Node> nodes = new TreeMap<>();
    private final SplittableRandom random;
    private final Settings settings;

    /** Nodes 1 to {@code voters} vote. They also store, unless there are further nodes to do that. */
    ControlCluster(long seed, int voters, int storageOnly) {
        random = new SplittableRandom(seed);
        settings = NodeSettings.CATALOG.parse(Map.of(
                "controller.quorum.voters",
                IntStream.rangeClosed(1, voters)
                        .mapToObj(id -> id + "@n" + id + ":1")
                        .collect(Collectors.joining(",")),
                "metadata.log.max.record.bytes.between.snapshots",
                "2000"));
        List<Role> voterRoles = storageOnly == 0 ? List.of(Role.STORAGE, Role.CONTROLLER) : List.of(Role.CONTROLLER);
        for (int id = 1; id <= voters + storageOnly; id++) {
            nodes.put(id, new Node(id, id <= voters ? voterRoles : List.of(Role.STORAGE), new Address("n" + id, 1)));
        }
    }

    ControlCluster start() {
        nodes.values().forEach(Node::start);
        awaitReady();
        return this;
    }

    Node node(int id) {
        return nodes.get(id);
    }

    List<Node> running() {
        return nodes.values().stream().filter(node -> node.running).toList();
    }

    Node controller() {
        return node(running().get(0).view.controllerId().orElseThrow());
    }

    List<Node> allBut(Node one) {
        return running().stream().filter(node -> node != one).toList();
    }

    void awaitReady() {
        loop.runUntil(
                "every running node holds a lease and knows the controller",
                10_000,
                () -> running().stream()
                        .allMatch(node ->
                                node.hasLease() && node.view.controllerId().isPresent()));
        loop.advance(50);
    }

    void isolate(Node node) {
        for (Node other : allBut(node)) {
            network.silence(node.address, other.address);
            network.silence(other.address, node.address);
        }
    }

    <T> T await(long limitMillis, Consumer<Consumer<T>> call) {
        List<T> replies = new ArrayList<>();
        call.accept(replies::add);
        loop.runUntil("the call is answered", limitMillis, () -> !replies.isEmpty());
        return replies.get(0);
    }

    ChangeResponse create(Node via, String name, int partitions) {
        return await(
                7000,
                reply -> via.plane.createTopic(
                        CreateTopicRequest.newBuilder()
                                .setName(name)
                                .setPartitions(partitions)
                                .build(),
                        reply));
    }

    /** One node, from one process to the next. */
    final class Node implements ControlPlane.Listener {
        final int id;
        final List<Role> roles;
        final Address address;
        final MemoryRaftStore store = new MemoryRaftStore();
        UUID directoryId = new UUID(0, random.nextLong());
        Optional<String> clusterId = Optional.empty();
        OptionalLong cleanStopEpoch = OptionalLong.empty();
        long saveMillis = 5;
        boolean isDiskStalled;
        ControlPlane plane;
        ClusterView view;
        boolean running;

        Node(int id, List<Role> roles, Address address) {
            this.id = id;
            this.roles = roles;
            this.address = address;
        }

        void start() {
            LocalNode local = new LocalNode(
                    id,
                    roles,
                    Optional.empty(),
                    new Address(address.host(), 2),
                    address,
                    Optional.empty(),
                    directoryId,
                    clusterId,
                    cleanStopEpoch);
            cleanStopEpoch = OptionalLong.empty();
            view = ClusterView.NONE;
            plane = new ControlPlane(
                    local,
                    settings,
                    new QuorumEnvironment(
                            loop,
                            network.dialer(address),
                            this::writeSoon,
                            random.split(),
                            store,
                            new MetricRegistry()),
                    this);
            network.listen(address, List.of(plane.endpoint()));
            plane.start();
            running = true;
        }

        private void writeSoon(Runnable write) {
            loop.schedule(2, isDiskStalled ? () -> writeSoon(write) : write);
        }

        void kill() {
            running = false;
            network.kill(address);
            store.powerCut();
            plane.close();
        }

        void terminate() {
            plane.handOver(() -> {
                cleanStopEpoch = view.nodeEpoch();
                kill();
            });
        }

        void wipe() {
            store.wipe();
            directoryId = new UUID(0, random.nextLong());
            clusterId = Optional.empty();
        }

        boolean hasLease() {
            return view.leaseUntilMillis() > loop.nowMillis();
        }

        List<PartitionState> partitions(String topic) {
            return view.image().topic(topic).map(Topic::partitions).orElse(List.of());
        }

        /** Reports an empty log for each partition that has no leader, as a replica would. */
        void reportLogs() {
            List<PartitionRequest> requests = new ArrayList<>();
            view.image().forEachPartition((partition, state) -> {
                if (!state.hasLeader()) {
                    requests.add(PartitionRequest.newBuilder()
                            .setPartition(partition.toProto())
                            .setLeaderEpoch(state.leaderEpoch())
                            .setPartitionEpoch(state.partitionEpoch())
                            .setReportLog(EpochEnd.newBuilder().setEpoch(-1))
                            .build());
                }
            });
            plane.request(requests);
        }

        @Override
        public void onClusterId(String learned, Runnable saved) {
            clusterId = Optional.of(learned);
            loop.schedule(saveMillis, saved);
        }

        @Override
        public void onView(ClusterView next) {
            assertThat(next).isNotEqualTo(view);
            assertThat(next.image().offset())
                    .isGreaterThanOrEqualTo(view.image().offset());
            view = next;
        }
    }
}
