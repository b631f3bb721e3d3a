package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Holds a transaction's first offsets until its coordinator has vouched that a verdict will come here. */
final class TransactionalCommits {
    private static final Refusal ENDED = new Refusal(
            ErrorCode.TRANSACTION_ENDED,
            "The transaction ended before its offsets arrived. Abort it, and begin another.");

    /** A commit that waits for the coordinator, and its producer's verdicts that have overtaken the answer. */
    private static final class Enlisting {
        final TransactionRef transaction;
        final List<Verdict> verdicts = new ArrayList<>();

        Enlisting(TransactionRef transaction) {
            this.transaction = transaction;
        }

        boolean hasEnded(long serial) {
            return verdicts.stream()
                    .anyMatch(verdict -> verdict.getProducerEpoch() > transaction.getProducerEpoch()
                            || (verdict.getProducerEpoch() == transaction.getProducerEpoch()
                                    && Offsets.reaches(verdict, serial)));
        }
    }

    private final Offsets offsets;
    private final Journal journal;
    private final CoordinatorHost host;
    private final Set<Enlisting> enlisting = new LinkedHashSet<>();

    TransactionalCommits(Offsets offsets, Journal journal, CoordinatorHost host) {
        this.offsets = offsets;
        this.journal = journal;
        this.host = host;
    }

    /**
     * Makes the decision, which is given the transaction's serial, once this partition is part of the transaction.
     *
     * @param wasEnlisted whether the producer has seen to that itself
     */
    void commit(TransactionRef transaction, boolean wasEnlisted, LongConsumer decision, Consumer<LeaderReply> reply) {
        OptionalLong known = offsets.pendingSerialOf(transaction);
        if (known.isPresent()) {
            journal.carryOut(() -> decision.accept(known.getAsLong()), reply);
            return;
        }
        Enlisting wait = new Enlisting(transaction);
        enlisting.add(wait);
        host.enlist(transaction, journal.ledger().partition(), wasEnlisted, answer -> {
            enlisting.remove(wait);
            answer.handle(
                    serial -> {
                        if (wait.hasEnded(serial)) {
                            reply.accept(Replies.refusing(ENDED));
                        } else {
                            journal.carryOut(() -> decision.accept(serial), reply);
                        }
                    },
                    refusal -> reply.accept(Replies.refusing(refusal)));
        });
    }

    void resolve(Verdict verdict, Consumer<LeaderReply> reply) {
        for (Enlisting wait : enlisting) {
            if (wait.transaction.getProducerId() == verdict.getProducerId()) {
                wait.verdicts.add(verdict);
            }
        }
        journal.carryOut(() -> offsets.resolve(verdict), reply);
    }
}
