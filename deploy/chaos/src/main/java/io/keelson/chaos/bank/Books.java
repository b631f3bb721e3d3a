package io.keelson.chaos.bank;

import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.chaos.history.History;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that the tellers sent and were told, and what was seen of it. It belongs to the thread of its history. */
public final class Books {
    private static final int ACCOUNTS = 14;
    private static final int MAX_AMOUNT = 997;

    /** What shows that a run has tested something. */
    public enum Event {
        COMMIT,
        ABORT,
        FENCED_TELLER,
        REBALANCE
    }

    private final History history;
    private final List<Attempt> attempts = new ArrayList<>();
    private final List<Posting> postings = new ArrayList<>();
    private final List<Statement> statements = new ArrayList<>();
    private final Map<TopicPartition, Long> endOffsets = new HashMap<>();
    private final Map<Event, Long> counts = new EnumMap<>(Event.class);

    public Books(History history) {
        this.history = history;
    }

    public long count(Event event) {
        return counts.getOrDefault(event, 0L);
    }

    /** Adds what a replica has committed. Add one that has no files too: it has lost everything. */
    public ReplicaStatement addReplica(int nodeId, TopicPartition partition) {
        return new ReplicaStatement(addStatement("node " + nodeId, partition), this);
    }

    Statement addStatement(String witness, TopicPartition partition) {
        Statement statement = new Statement(witness, partition, this);
        statements.add(statement);
        return statement;
    }

    void note(Event event) {
        counts.merge(event, 1L, Long::sum);
    }

    Attempt begin(String teller, List<Integer> transfers) {
        Attempt attempt = new Attempt("transaction %s of %s".formatted(attempts.size(), teller), transfers);
        attempts.add(attempt);
        return attempt;
    }

    /** For each transfer a debit, a credit in another partition, and a copy of the debit. */
    List<Posting> post(Attempt attempt) {
        int first = postings.size();
        for (int transfer : attempt.transfers()) {
            // Some accounts are never used again, so that a last value that compaction has lost stays lost.
            int payer = transfer / ACCOUNTS + transfer % ACCOUNTS;
            int amount = 1 + transfer % MAX_AMOUNT;
            add(attempt, ledgerOf(payer), payer, -amount);
            add(attempt, ledgerOf(payer + 1), payer + 1, amount);
            add(attempt, BankTopics.LAST_DEBITS, payer, -amount);
        }
        return List.copyOf(postings.subList(first, postings.size()));
    }

    void acknowledge(Posting posting, long offset) {
        posting.acknowledge(offset);
        endOffsets.merge(posting.partition(), offset + 1, Math::max);
    }

    /** The end of all that has a receipt, committed or not. */
    long acknowledgedEndOffset(TopicPartition partition) {
        return BankTopics.TRANSFERS.contains(partition)
                ? history.writes().acknowledgedEndOffset(partition)
                : endOffsets.getOrDefault(partition, 0L);
    }

    void report(Kind kind, String description) {
        history.report(kind, description);
    }

    List<Attempt> attempts() {
        return attempts;
    }

    List<Posting> postings() {
        return postings;
    }

    List<Statement> statements() {
        return statements;
    }

    private void add(Attempt attempt, TopicPartition partition, int account, int amount) {
        postings.add(new Posting(postings.size(), attempt, partition, account, amount));
    }

    private static TopicPartition ledgerOf(int account) {
        return BankTopics.LEDGER.get(account % BankTopics.LEDGER.size());
    }
}
