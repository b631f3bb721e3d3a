package io.keelson.quorum.raft;

import com.codahale.metrics.MetricRegistry;
import java.util.concurrent.atomic.AtomicLong;

/** Copies Raft's state, at the end of each step, to where the threads that read metrics can see it. */
final class RaftGauges {
    private final AtomicLong term;
    private final AtomicLong leaderId;
    private final AtomicLong voterCount;
    private final AtomicLong lastIndex;
    private final AtomicLong commitIndex;

    RaftGauges(MetricRegistry metrics) {
        term = register(metrics, "raft.term");
        leaderId = register(metrics, "raft.leader.id");
        voterCount = register(metrics, "raft.voters");
        lastIndex = register(metrics, "raft.last.index");
        commitIndex = register(metrics, "raft.commit.index");
    }

    void update(Ballot ballot, RaftLog log, Role role) {
        term.set(ballot.term());
        leaderId.set(role.leaderId().orElse(-1));
        voterCount.set(log.voters().members().size());
        lastIndex.set(log.lastIndex());
        commitIndex.set(log.commitIndex());
    }

    private static AtomicLong register(MetricRegistry metrics, String name) {
        AtomicLong value = new AtomicLong();
        metrics.remove(name);
        metrics.registerGauge(name, value::get);
        return value;
    }
}
