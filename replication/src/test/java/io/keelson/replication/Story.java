package io.keelson.replication;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.v1.Acks;
import io.keelson.wire.MemoryNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Three nodes on one loop, and a partition that A leads with everyone in sync. The test plays the controller: nothing
 * that a replica asks for happens until the test says so.
 */
abstract class Story {
    /** Long enough for everything that is not held back to finish, and short of every timeout. */
    static final long MOMENT_MILLIS = 400;

    static final long PAST_SILENCE_MILLIS = 3500;
    static final long PAST_DISK_STALL_MILLIS = 5500;
    static final long PAST_LAG_LIMIT_MILLIS = 31_000;

    final ManualLoop loop = new ManualLoop();
    final MemoryNetwork network = new MemoryNetwork(loop);
    final Node a = new Node(1, 2, loop, network);
    final Node b = new Node(2, 3, loop, network);
    final Node c = new Node(3, 1, loop, network);
    final List<Node> nodes = List.of(a, b, c);
    final Partition orders;

    private final List<Partition> partitions = new ArrayList<>();
    private final SortedMap<Integer, Membership.Peer> up = new TreeMap<>();

    Story() {
        nodes.forEach(this::start);
        orders = newPartition();
    }

    final Partition newPartition() {
        Partition partition = new Partition(partitions.size());
        partitions.add(partition);
        partition.elect(a, b, c);
        return partition;
    }

    /** Starts a new run of the node and registers it. The others hear of it with the next change. */
    final void start(Node node) {
        node.start();
        up.put(node.id, new Membership.Peer(node.id, node.epoch, node.address));
    }

    final void fence(Node node) {
        up.remove(node.id);
    }

    final void publish() {
        for (Node node : nodes) {
            if (node.running && node.hearsController) {
                Map<PartitionId, Assignment> assignments = new TreeMap<>();
                partitions.forEach(partition -> assignments.put(partition.id, partition.assignmentOf(node)));
                node.hear(List.copyOf(up.values()), assignments);
            }
        }
    }

    final void aMomentPasses() {
        loop.advance(MOMENT_MILLIS);
    }

    /** Silences the node's links to the other nodes. */
    final void isolate(Node node) {
        for (Node other : nodes) {
            network.silence(node.address, other.address);
            network.silence(other.address, node.address);
        }
    }

    /** A partition on all three nodes, as the controller knows it. */
    final class Partition {
        final PartitionId id;
        int minInSync = 2;
        int leaderEpoch = -1;
        int partitionEpoch;
        Node leader;
        List<Node> isr = List.of();

        Partition(int index) {
            id = new PartitionId(new TopicId(1, 1), index);
        }

        /** Starts a leader epoch with this ISR, whose first member leads, and lets a moment pass. */
        void elect(Node... members) {
            leaderEpoch++;
            leader = members.length == 0 ? null : members[0];
            commitIsr(members);
        }

        void commitIsr(Node... members) {
            isr = List.of(members);
            partitionEpoch++;
            publish();
            aMomentPasses();
        }

        Write write(String value) {
            return write(leader, Batches.of(value), Acks.ACKS_ALL);
        }

        /** Sends the batch, and lets a moment pass. */
        Write write(Node via, RecordBatch batch, Acks acks) {
            Write write = send(via, batch, acks);
            aMomentPasses();
            return write;
        }

        Write send(Node via, RecordBatch batch, Acks acks) {
            Write write = new Write();
            via.ownerOf(id)
                    .leaderOf(id)
                    .handle(found -> found.append(batch, acks, write), why -> write.accept(Answer.refused(why)));
            return write;
        }

        /** Sends many batches at once, and returns the last write. */
        Write burst(int batches) {
            Write last = null;
            for (int i = 0; i < batches; i++) {
                last = send(leader, Batches.of("record " + i), Acks.ACKS_ALL);
            }
            aMomentPasses();
            return last;
        }

        FakeLog logOn(Node node) {
            return node.logs.get(id);
        }

        Leader leaderOn(Node node) {
            return ((Answer.Given<Leader>) node.ownerOf(id).leaderOf(id)).value();
        }

        /** What the node has asked of the controller since the partition last changed. */
        List<PartitionRequest> requestsOf(Node node) {
            return node.requests.stream()
                    .filter(request -> request.getPartition().equals(id.toProto())
                            && request.getPartitionEpoch() == partitionEpoch)
                    .toList();
        }

        /** Those requests in a word or two each, without repeats. */
        List<String> wishesOf(Node node) {
            return requestsOf(node).stream()
                    .map(request -> request.hasProposeIsr()
                            ? "ISR "
                                    + request.getProposeIsr().getIsrList().stream()
                                            .map(member -> "ABC".charAt(member.getNodeId() - 1))
                                            .sorted()
                                            .toList()
                            : request.getKindCase().name())
                    .distinct()
                    .toList();
        }

        private Assignment assignmentOf(Node node) {
            Assignment.Standing following =
                    isr.contains(node) ? Assignment.Standing.IN_SYNC : Assignment.Standing.OUT_OF_SYNC;
            return new Assignment(
                    "orders-" + id.index(),
                    leader == null ? Assignment.NO_LEADER : leader.id,
                    leaderEpoch,
                    partitionEpoch,
                    minInSync,
                    List.of(a.id, b.id, c.id),
                    List.of(),
                    isr.stream().map(member -> member.id).toList(),
                    node.equals(leader) ? Assignment.Standing.LEADER : following);
        }
    }
}
