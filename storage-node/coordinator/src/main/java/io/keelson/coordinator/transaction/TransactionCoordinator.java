package io.keelson.coordinator.transaction;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Coordinator;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.journal.Tally;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.peer.v1.TransactionRecordKey;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.DescribeTransactionResponse;
import io.keelson.proto.v1.ListTransactionsResponse;
import io.keelson.proto.v1.TransactionInfo;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.proto.v1.TransactionState;
import io.keelson.settings.NodeSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The transactional ids of one partition of {@code __transactions}, for one epoch of its leader. Owned by that
 * partition's loop.
 *
 * <p>Invariant: a verdict is committed here before any partition hears of it, and its record lists the partitions until
 * all of them have.
 */
public final class TransactionCoordinator implements Coordinator {
    private static final long EXPIRY_MILLIS = 10_000;

    /** Keeps a timeout that cannot be carried out from being tried at every tick. */
    private static final long RETRY_MILLIS = 1000;

    private final Surroundings around;
    private final Clocks clocks;
    private final Journal journal;
    private final TransactorTable table;
    private final SpareIds spareIds;
    private final Outcomes outcomes;
    private final Enlistment enlistment;
    private final Tally idCount;
    private long expiredMillis;

    /** An id moves to a new producer id rather than give a transaction the epoch {@code maxEpoch}. */
    public TransactionCoordinator(Ledger ledger, Surroundings around, int maxEpoch) {
        this.around = around;
        clocks = around.clocks();
        journal = new Journal(ledger, around.loop(), () -> this);
        table = new TransactorTable(journal, around);
        spareIds = new SpareIds(around.host());
        outcomes = new Outcomes(table, journal, spareIds, maxEpoch, around.metrics());
        enlistment = new Enlistment(table, journal, around);
        idCount = new Tally(around.metrics().counter("coordinator.transactional.ids"));
        expiredMillis = clocks.awakeMillis();
    }

    @Override
    public void replay(ByteString key, @Nullable ByteString value) throws InvalidProtocolBufferException {
        table.replay(
                TransactionRecordKey.parseFrom(key).getTransactionalId(),
                value == null ? null : TransactionRecord.parseFrom(value));
    }

    @Override
    public void answer(LeaderCall call, Consumer<LeaderReply> reply) {
        LeaderReply.Builder result = LeaderReply.newBuilder();
        switch (call.getKindCase()) {
            case ENLIST -> enlistment.apply(call.getEnlist(), reply);
            case INIT_TRANSACTIONS ->
                settle(
                        call.getInitTransactions().getTransactionalId(),
                        () -> result.setInitTransactions(outcomes.init(
                                        call.getInitTransactions(),
                                        Optional.of(call.getHolder()).filter(any -> call.hasHolder())))
                                .build(),
                        reply);
            case END_TRANSACTION ->
                settle(
                        call.getEndTransaction().getTransaction().getTransactionalId(),
                        () -> result.setEndTransaction(outcomes.end(call.getEndTransaction(), call.getKeepsEpoch()))
                                .build(),
                        reply);
            case ABORT_TRANSACTION ->
                settle(
                        call.getAbortTransaction().getTransactionalId(),
                        () -> result.setAbortTransaction(outcomes.abortForOperator(call.getAbortTransaction()))
                                .build(),
                        reply);
            case LIST_TRANSACTIONS ->
                journal.answer(
                        () -> result.setListTransactions(list(call.getNeedsProof()))
                                .build(),
                        reply);
            case DESCRIBE_TRANSACTION ->
                journal.answer(
                        () -> result.setDescribeTransaction(describe(call.getDescribeTransaction()))
                                .build(),
                        reply);
            default -> reply.accept(Replies.refusing(Replies.unavailable("That partition coordinates transactions.")));
        }
    }

    @Override
    public void tick() {
        long nowMillis = clocks.awakeMillis();
        for (Transactor transactor : table.active()) {
            if (transactor.isOpen() && nowMillis >= transactor.deadlineMillis) {
                transactor.deadlineMillis = nowMillis + RETRY_MILLIS;
                timeOut(transactor, transactor.current());
            }
            announce(transactor);
        }
        if (nowMillis - expiredMillis >= EXPIRY_MILLIS) {
            expiredMillis = nowMillis;
            journal.attempt(this::expire);
        }
        idCount.set(table.size());
    }

    @Override
    public void close(Refusal why) {
        // All else that waits here waits for a commit or a call, and those end by themselves.
        table.all().forEach(transactor -> enlistment.turnAway(transactor, why));
        idCount.set(0);
    }

    /** Makes a decision that may end a transaction. Its reply waits for the markers, unless some are held up. */
    private void settle(String id, Supplier<LeaderReply> decision, Consumer<LeaderReply> reply) {
        Runnable decide = () -> {
            LeaderReply.Builder decided = LeaderReply.newBuilder();
            if (journal.decide(() -> decided.mergeFrom(decision.get()), reply)) {
                Transactor transactor = table.named(id);
                announce(transactor);
                if (transactor.announcement == null) {
                    journal.send(decided.build(), reply);
                } else {
                    // Queued now, or it would also wait for the record that closes the transaction.
                    Announcement announcement = transactor.announcement;
                    journal.send(decided.build(), durable -> announcement.await(() -> reply.accept(durable)));
                }
            }
        };
        if (outcomes.needsProducerId(id)) {
            spareIds.stock(decide);
        } else {
            decide.run();
        }
    }

    private void timeOut(Transactor transactor, TransactionRef transaction) {
        settle(
                transactor.id,
                () -> {
                    if (table.named(transactor.id).isOpen() && transaction.equals(transactor.current())) {
                        outcomes.abort(transactor, "it was open for longer than transaction.timeout.ms");
                    }
                    return Replies.DONE;
                },
                reply -> {});
    }

    private void announce(Transactor transactor) {
        if (!transactor.isEnding()) {
            return;
        }
        if (transactor.announcement == null) {
            transactor.announcement =
                    new Announcement(transactor.record, journal.ledger(), around.host(), () -> conclude(transactor));
        }
        transactor.announcement.press();
        conclude(transactor);
    }

    private void conclude(Transactor transactor) {
        if (transactor.announcement != null && transactor.announcement.isComplete()) {
            Optional<Refusal> refusal = journal.attempt(() -> table.put(
                    transactor.id,
                    transactor.record.toBuilder()
                            .setState(TransactionState.IDLE)
                            .clearPartitions()));
            if (refusal.isPresent()) {
                enlistment.turnAway(transactor, refusal.get());
                return;
            }
            transactor.announcement = null;
        }
        enlistment.proceed(transactor);
    }

    /** The longest idle go first, and early if memory is short, since nothing else deletes an id. */
    private void expire() {
        long expirationMillis = around.settings().get(NodeSettings.TRANSACTIONAL_ID_EXPIRATION_MS);
        long graceMillis = around.settings().get(NodeSettings.TRANSACTION_MAX_TIMEOUT_MS);
        List<Transactor> idle = table.all().stream()
                .filter(transactor ->
                        transactor.record.getState() == TransactionState.IDLE && transactor.applicants.isEmpty())
                .sorted(Comparator.comparingLong(transactor -> transactor.record.getUpdateMillis()))
                .toList();
        for (Transactor transactor : idle) {
            long idleMillis = clocks.millisSince(transactor.record.getUpdateMillis());
            if (idleMillis > expirationMillis
                    || (idleMillis > graceMillis && table.allowance().isCrowded())) {
                table.delete(transactor);
            }
        }
    }

    private ListTransactionsResponse list(boolean needsProof) {
        if (needsProof) {
            journal.proveLeadership();
        }
        ListTransactionsResponse.Builder response = ListTransactionsResponse.newBuilder();
        table.all().forEach(transactor -> response.addTransactions(infoOf(transactor)));
        return response.build();
    }

    private DescribeTransactionResponse describe(DescribeTransactionRequest request) {
        Transactor transactor = table.named(request.getTransactionalId());
        return DescribeTransactionResponse.newBuilder()
                .setInfo(infoOf(transactor).addAllPartitions(transactor.record.getPartitionsList()))
                .build();
    }

    private TransactionInfo.Builder infoOf(Transactor transactor) {
        TransactionRecord record = transactor.record;
        TransactionInfo.Builder info = TransactionInfo.newBuilder();
        if (record.hasEnded() && !record.getEnded().getSuperseded()) {
            info.setCommitted(record.getEnded().getCommitted());
        }
        return info.setTransaction(transactor.isEnding() ? transactor.ended() : transactor.current())
                .setState(record.getState())
                .setTimeoutMillis(record.getTimeoutMillis())
                .setAgeMillis(
                        record.getState() == TransactionState.IDLE ? 0 : clocks.millisSince(record.getStartMillis()))
                .setCoordinator(around.host().nodeId());
    }
}
