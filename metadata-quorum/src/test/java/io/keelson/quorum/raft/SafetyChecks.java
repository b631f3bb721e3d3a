package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftVoteReply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Watches every node of a test, and fails at the moment that one of Raft's promises is broken. */
final class SafetyChecks {
    private record Position(long index, long term) {}

    private record Linked(RaftEntry entry, long previousTerm) {}

    private record VoteIn(long term, long voterStoreId) {}

    private final Map<Long, Integer> leaderByTerm = new HashMap<>();
    private final Map<Position, Linked> stored = new HashMap<>();
    private final Map<VoteIn, Long> votes = new HashMap<>();
    private final TreeMap<Long, String> applied = new TreeMap<>();
    private final List<String> history = new ArrayList<>();
    private final Set<String> clusterIds = new TreeSet<>();

    /** Everything that any node has applied, in order. */
    List<String> history() {
        return history;
    }

    void onLeader(int nodeId, long term) {
        assertThat(leaderByTerm.computeIfAbsent(term, first -> nodeId))
                .as("the leader of a term")
                .isEqualTo(nodeId);
    }

    void onClusterId(String clusterId) {
        clusterIds.add(clusterId);
        assertThat(clusterIds).as("the clusters founded").hasSize(1);
    }

    void onApplied(long index, String value, int earlierCount) {
        if (earlierCount == history.size()) {
            assertThat(applied.ceilingKey(index)).as("an index applied before").isNull();
            applied.put(index, value);
            history.add(value);
        }
        assertThat(value).isEqualTo(history.get(earlierCount)).isEqualTo(applied.get(index));
    }

    void onRestored(long index, List<String> state) {
        assertThat(state).isEqualTo(List.copyOf(applied.headMap(index, true).values()));
    }

    /** Entries of one index and term are equal and follow equal terms, so by induction their logs match. */
    void onStored(StoredState state) {
        long previousTerm =
                state.snapshot().map(snapshot -> snapshot.getHeader().getTerm()).orElse(0L);
        for (RaftEntry entry : state.entries()) {
            Linked linked = new Linked(entry, previousTerm);
            Linked first = stored.computeIfAbsent(new Position(entry.getIndex(), entry.getTerm()), absent -> linked);
            check(first.equals(linked), "logs match", entry.getIndex());
            previousTerm = entry.getTerm();
        }
    }

    /** A message claims nothing that the sender's disk does not hold. */
    void onSent(RaftMessage message, Supplier<StoredState> disk) {
        RaftVoteReply reply = message.getVoteReply();
        if (reply.getGranted() && !reply.getPreVote()) {
            assertThat(disk.get().hardState().getTerm()).isGreaterThanOrEqualTo(reply.getRequestTerm());
            VoteIn vote = new VoteIn(reply.getRequestTerm(), message.getFromStoreId());
            assertThat(votes.computeIfAbsent(vote, first -> message.getToStoreId()))
                    .isEqualTo(message.getToStoreId());
        } else if (message.hasAppendAck()) {
            StoredState state = disk.get();
            check(
                    state.hardState().getTerm() == message.getTerm(),
                    "an acknowledged term is stored",
                    message.getTerm());
            checkAtMost(
                    "the acknowledged index",
                    message.getAppendAck().getSyncedIndex(),
                    "the stored one",
                    state.lastIndex(),
                    "ack");
        }
    }
}
