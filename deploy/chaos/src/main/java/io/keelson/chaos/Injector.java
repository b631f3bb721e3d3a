package io.keelson.chaos;

import io.keelson.chaos.cluster.Damage;
import io.keelson.chaos.cluster.LocalCluster;
import io.keelson.chaos.cluster.NodeDisk;
import io.keelson.chaos.cluster.NodeProcess;
import io.keelson.client.PartitionDescription;
import io.keelson.model.CannotRunException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Chooses a fault's victims and strikes them. It heals nothing. */
final class Injector {
    private final LocalCluster cluster;
    private final Lookout lookout;
    private final Clients clients;
    private final RandomGenerator random;
    private final PartitionDescription partition;

    /** What was done, and to which nodes. A node whose disk was harmed comes first. */
    record Blow(String description, List<NodeProcess> nodes, Optional<Damage> damage) {
        Blow(String description, List<NodeProcess> nodes) {
            this(description, nodes, Optional.empty());
        }
    }

    private interface Harm {
        Damage doTo(NodeDisk disk) throws IOException;
    }

    private interface SegmentHarm {
        Damage doTo(NodeDisk disk, Path segment) throws IOException;
    }

    /** Makes an injector for one fault, by what the lookout last saw. */
    Injector(LocalCluster cluster, Lookout lookout, Clients clients, RandomGenerator random) {
        this.clients = clients;
        this.cluster = cluster;
        this.lookout = lookout;
        this.random = random;
        this.partition = anyOf(lookout.partitions());
    }

    Blow inject(FaultKind kind) throws IOException, InterruptedException {
        return switch (kind) {
            case KILL_LEADER -> kill(leader(), "the leader of " + partition.topicPartition());
            case KILL_CONTROLLER -> kill(controller(), "the controller");
            case KILL_COORDINATOR -> {
                PartitionDescription coordinated = anyOf(lookout.coordinatorPartitions());
                yield kill(leaderOf(coordinated), "the coordinator of " + coordinated.topicPartition());
            }
            case KILL_TELLERS -> new Blow("killed the bank's %s tellers".formatted(clients.killTellers()), List.of());
            case KILL_ALL -> {
                cluster.kill(cluster.nodes());
                yield new Blow("SIGKILL to every node", withAllOthers(anyOf(cluster.nodes())));
            }
            case TERMINATE -> {
                NodeProcess node = anyVictim();
                cluster.terminate(List.of(node));
                yield new Blow("SIGTERM to " + nameOf(node), List.of(node));
            }
            case PAUSE -> {
                NodeProcess node = anyVictim();
                node.pause();
                yield new Blow("SIGSTOP to " + nameOf(node), List.of(node));
            }
            case CUT_LINK -> cutLink(true);
            case CUT_ONE_WAY -> cutLink(false);
            case ISOLATE -> isolate(anyVictim());
            case FLIP_BIT -> harmSegment((disk, segment) -> disk.flipBit(segment, random));
            case CUT_SEGMENT -> harmSegment((disk, segment) -> disk.cut(segment, random));
            case DELETE_SEGMENT -> harmSegment(NodeDisk::delete);
            case DAMAGE_METADATA -> harm(anyVictim(), disk -> disk.damageMetadata(random));
            case WIPE -> harm(anyVictim(), NodeDisk::wipe);
        };
    }

    private Blow kill(NodeProcess node, String role) {
        cluster.kill(List.of(node));
        return new Blow("SIGKILL to node %s, %s".formatted(node.id(), role), List.of(node));
    }

    private Blow cutLink(boolean isBothWays) {
        NodeProcess victim = anyVictim();
        NodeProcess other = anyOf(othersThan(victim));
        List<NodeProcess> ends = random.nextBoolean() ? List.of(victim, other) : List.of(other, victim);
        cluster.cuts().cut(ends.get(0).id(), ends.get(1).id());
        if (isBothWays) {
            cluster.cuts().cut(ends.get(1).id(), ends.get(0).id());
        }
        String form = isBothWays ? "nothing passes between %s and %s" : "nothing passes from %s to %s";
        return new Blow(form.formatted(nameOf(ends.get(0)), nameOf(ends.get(1))), ends);
    }

    private Blow isolate(NodeProcess node) {
        for (NodeProcess other : othersThan(node)) {
            cluster.cuts().cut(node.id(), other.id());
            cluster.cuts().cut(other.id(), node.id());
        }
        return new Blow("only clients reach " + nameOf(node), List.of(node));
    }

    private Blow harmSegment(SegmentHarm harm) throws IOException {
        NodeProcess node = random.nextBoolean() ? leader() : cluster.node(anyOf(partition.replicas()));
        return harm(node, disk -> {
            List<Path> segments = disk.segmentsOf(partition.topicPartition());
            // All its records may have expired.
            for (Iterator<PartitionDescription> others = lookout.partitions().iterator(); segments.isEmpty(); ) {
                if (!others.hasNext()) {
                    throw new CannotRunException("Node %s is in sync, and has no segment.".formatted(node.id()));
                }
                segments = disk.segmentsOf(others.next().topicPartition());
            }
            // The newest holds what was acknowledged last, of which the node's checkpoint may know nothing.
            return harm.doTo(disk, random.nextBoolean() ? segments.get(segments.size() - 1) : anyOf(segments));
        });
    }

    /** Now and then every node is killed, so that the election has no survivor to trust. */
    private Blow harm(NodeProcess node, Harm harm) throws IOException {
        List<NodeProcess> killed = random.nextInt(4) == 0 ? withAllOthers(node) : List.of(node);
        cluster.kill(killed);
        Damage damage = harm.doTo(node.disk());
        String description = killed.size() == 1
                ? "killed %s and %s".formatted(nameOf(node), damage.description())
                : "killed every node, and on %s %s".formatted(nameOf(node), damage.description());
        return new Blow(description, killed, Optional.of(damage));
    }

    private NodeProcess leader() {
        return leaderOf(partition);
    }

    private NodeProcess leaderOf(PartitionDescription led) {
        return cluster.node(led.leader().orElse(led.replicas().get(0)));
    }

    private NodeProcess controller() {
        return cluster.node(lookout.controllerId());
    }

    private NodeProcess anyVictim() {
        return anyOf(List.of(leader(), controller(), anyOf(cluster.nodes())));
    }

    private String nameOf(NodeProcess node) {
        return "node " + node.id() + (node.id() == lookout.controllerId() ? " (the controller)" : "");
    }

    private List<NodeProcess> othersThan(NodeProcess node) {
        return cluster.nodes().stream().filter(other -> other.id() != node.id()).toList();
    }

    private List<NodeProcess> withAllOthers(NodeProcess first) {
        return Stream.concat(Stream.of(first), othersThan(first).stream()).toList();
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
