package io.keelson.coordinator.transaction;

import io.keelson.coordinator.journal.Allowance;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.TransactionRecord;
import io.keelson.proto.peer.v1.TransactionRecordKey;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionState;
import io.keelson.settings.NodeSettings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The transactional ids of one partition, as its records have them. */
final class TransactorTable {
    private final Journal journal;
    private final Clocks clocks;
    private final Allowance allowance;
    private final SortedMap<String, Transactor> transactors = new TreeMap<>();
    private final Set<Transactor> active = new LinkedHashSet<>();

    TransactorTable(Journal journal, Surroundings around) {
        this.journal = journal;
        this.clocks = around.clocks();
        this.allowance = new Allowance(around.settings(), NodeSettings.TRANSACTION_COORDINATOR_MAX_BYTES);
    }

    Allowance allowance() {
        return allowance;
    }

    int size() {
        return transactors.size();
    }

    Optional<Transactor> find(String id) {
        return Optional.ofNullable(transactors.get(id));
    }

    /** @throws RefusedException if there is none */
    Transactor named(String id) {
        return find(id).orElseThrow(() -> Replies.refuse(
                ErrorCode.UNKNOWN_TRANSACTIONAL_ID,
                "There is no transactional id %s: it was never used, or was idle for transactional.id.expiration.ms."
                        + " A new producer can start it.",
                UserText.quote(id)));
    }

    /** A copy, in the order of their ids. */
    List<Transactor> all() {
        return List.copyOf(transactors.values());
    }

    /** A copy of those whose transaction is open or ending. */
    List<Transactor> active() {
        return List.copyOf(active);
    }

    void put(String id, TransactionRecord.Builder record) {
        journal.put(keyOf(id), record.setUpdateMillis(clocks.stampMillis()).build());
    }

    void delete(Transactor transactor) {
        journal.put(keyOf(transactor.id), null);
    }

    void replay(String id, @Nullable TransactionRecord record) {
        Transactor transactor = transactors.remove(id);
        if (transactor == null) {
            transactor = new Transactor(id);
        } else {
            allowance.add(-transactor.weight());
            active.remove(transactor);
        }
        if (record == null) {
            return;
        }
        if (record.getState() == TransactionState.OPEN && !transactor.isOpen()) {
            transactor.deadlineMillis =
                    clocks.awakeMillis() + record.getTimeoutMillis() - clocks.millisSince(record.getStartMillis());
        }
        transactor.record = record;
        transactors.put(id, transactor);
        allowance.add(transactor.weight());
        if (record.getState() != TransactionState.IDLE) {
            active.add(transactor);
        }
    }

    private static TransactionRecordKey keyOf(String id) {
        return TransactionRecordKey.newBuilder().setTransactionalId(id).build();
    }
}
