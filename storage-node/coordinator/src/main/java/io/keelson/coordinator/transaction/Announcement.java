package io.keelson.coordinator.transaction;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.PartitionRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Tells the partitions of one transaction how it ended, once that is committed, and goes on until each has committed it
 * in turn. A successor simply starts again: a partition takes a verdict any number of times.
 */
final class Announcement {
    private static final int MAX_IN_FLIGHT = 64;

    private final Verdict verdict;
    private final Ledger ledger;
    private final CoordinatorHost host;
    private final Runnable onChange;
    private final Deque<PartitionRef> untold;
    private final List<PartitionRef> failed = new ArrayList<>();
    private final List<Runnable> waiters = new ArrayList<>();
    private int inFlight;
    private boolean isCommitted;
    private Optional<Refusal> trouble = Optional.empty();

    /** @param onChange runs when every partition has been told, or one could not be */
    Announcement(TransactionRecord decided, Ledger ledger, CoordinatorHost host, Runnable onChange) {
        this.verdict = Verdict.newBuilder()
                .setProducerId(decided.getEnded().getProducerId())
                .setProducerEpoch(decided.getEnded().getProducerEpoch())
                .setCommit(decided.getEnded().getCommitted())
                .setSerial(decided.getEnded().getSerial())
                .setCoordinatorEpoch(ledger.leaderEpoch())
                .build();
        this.ledger = ledger;
        this.host = host;
        this.onChange = onChange;
        this.untold = new ArrayDeque<>(decided.getPartitionsList());
    }

    boolean isComplete() {
        return isCommitted && inFlight == 0 && untold.isEmpty() && failed.isEmpty();
    }

    /** The latest failure, if there has been one. */
    Optional<Refusal> trouble() {
        return trouble;
    }

    /** Runs the task once every partition has been told, or as soon as that is seen to take a while. */
    void await(Runnable task) {
        waiters.add(task);
        if (isComplete() || trouble.isPresent()) {
            releaseWaiters();
        }
    }

    /** Starts, or tries again what has failed. */
    void press() {
        untold.addAll(failed);
        failed.clear();
        if (isCommitted) {
            tell();
        } else if (inFlight == 0) {
            inFlight++;
            ledger.whenCommitted(failure -> {
                isCommitted = failure.isEmpty();
                onAnswer(failure);
            });
        }
    }

    private void tell() {
        while (isCommitted && inFlight < MAX_IN_FLIGHT && !untold.isEmpty()) {
            PartitionRef partition = untold.remove();
            inFlight++;
            host.ask(
                    LeaderCall.newBuilder()
                            .setPartition(partition)
                            .setVerdict(verdict)
                            .build(),
                    reply -> {
                        // Only a partition that the coordinator knew was enlisted, so one that is unknown has been
                        // deleted.
                        Optional<Refusal> failure = Replies.refusalIn(reply)
                                .filter(any -> host.topics().has(PartitionId.from(partition))
                                        || host.topics().isTrashed(TopicId.from(partition.getTopicId())));
                        failure.ifPresent(any -> failed.add(partition));
                        onAnswer(failure);
                    });
        }
    }

    private void onAnswer(Optional<Refusal> failure) {
        inFlight--;
        trouble = failure.or(() -> trouble);
        tell();
        if (isComplete() || failure.isPresent()) {
            onChange.run();
            releaseWaiters();
        }
    }

    private void releaseWaiters() {
        List<Runnable> released = List.copyOf(waiters);
        waiters.clear();
        released.forEach(Runnable::run);
    }
}
