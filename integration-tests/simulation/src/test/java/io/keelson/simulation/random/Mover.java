package io.keelson.simulation.random;

import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.Reply;
import io.keelson.loop.Loop;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.NodeMode;
import io.keelson.proto.v1.PartitionTarget;
import io.keelson.quorum.image.Topic;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator who moves replicas, cancels moves, drains nodes and changes the voters, whatever else is going on. */
final class Mover {
    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);

    private final SimulatedCluster cluster;
    private final Plan plan;
    private final Dice dice;
    private final Tally tally;
    private final Loop loop;
    private final AdminCore admin;
    private final List<Integer> storageIds;
    private final List<Integer> changingVoterIds;
    private boolean active = true;
    private int unanswered;

    Mover(SimulatedCluster cluster, Plan plan, Dice dice, Tally tally) {
        ClientContext client = cluster.newClient("mover");
        ClusterShape shape = plan.shape();
        this.cluster = cluster;
        this.plan = plan;
        this.dice = dice;
        this.tally = tally;
        this.loop = client.loop();
        this.admin = new AdminCore(cluster.openSession(client));
        this.storageIds = IntStream.rangeClosed(shape.nodes() - shape.storageNodes() + 1, shape.nodes())
                .boxed()
                .toList();
        // A quorum of fewer than three does not survive the loss of the victim's disk.
        boolean mayChange = shape.votersStore() && (plan.victim().isEmpty() || shape.voters() >= 3);
        this.changingVoterIds = storageIds.stream()
                .filter(id -> mayChange && (plan.victim().isEmpty() || id > 3))
                .toList();
        actSoon();
    }

    void stop() {
        active = false;
    }

    void finish() {
        cluster.runUntil("the mover has had every answer", () -> unanswered == 0);
    }

    private void actSoon() {
        loop.schedule(dice.anyScale(20, 2500), () -> {
            if (active) {
                act();
                actSoon();
            }
        });
    }

    private void act() {
        int choice = dice.between(1, 10);
        if (choice <= 6) {
            move(choice == 1);
        } else if (choice == 7) {
            NodeMode mode = dice.of(NodeMode.NODE_MODE_DRAINED, NodeMode.NODE_MODE_ACTIVE, NodeMode.NODE_MODE_ACTIVE);
            send(
                    "drains and undrains",
                    Route.CHANGE_NODE,
                    ChangeNodeRequest.newBuilder()
                            .setNodeId(dice.of(storageIds))
                            .setMode(mode)
                            .setForce(true)
                            .build());
        } else if (!changingVoterIds.isEmpty()) {
            int nodeId = dice.of(changingVoterIds);
            boolean votes = cluster.controller()
                    .filter(node -> node.view().voters().contains(nodeId))
                    .isPresent();
            send(
                    "changes of voters",
                    Route.CHANGE_QUORUM,
                    ChangeQuorumRequest.newBuilder()
                            .setNodeId(nodeId)
                            .setVoter(!votes)
                            .build());
        }
    }

    private void move(boolean cancels) {
        List<Topic> topics = List.copyOf(cluster.metadata().topicsByName().values());
        if (topics.isEmpty()) {
            return;
        }
        Topic topic = cluster.metadata()
                .topic(Clients.TOPIC)
                .filter(any -> dice.oneIn(2))
                .orElseGet(() -> dice.of(topics));
        PartitionTarget.Builder target = PartitionTarget.newBuilder()
                .setPartition(dice.between(0, topic.partitions().size() - 1));
        List<Integer> unused = new ArrayList<>(storageIds);
        int count = cancels ? 0 : dice.oneIn(5) ? dice.between(plan.replicas(), storageIds.size()) : plan.replicas();
        while (target.getNodesCount() < count) {
            target.addNodes(unused.remove(dice.between(0, unused.size() - 1)));
        }
        send(
                cancels ? "requests to cancel a move" : "requests to move",
                Route.MOVE_REPLICAS,
                MoveReplicasRequest.newBuilder()
                        .setTopic(topic.name())
                        .addPartitions(target)
                        .build());
    }

    private <Q extends Message> void send(String what, Route<Q, ChangeResponse> route, Q request) {
        LOG.info(
                "=== {}: {}",
                route,
                TextFormat.printer().emittingSingleLine(true).printToString(request));
        unanswered++;
        admin.change(
                route,
                request,
                Reply.of(
                        done -> {
                            unanswered--;
                            tally.add(what, 1);
                        },
                        failure -> unanswered--));
    }
}
