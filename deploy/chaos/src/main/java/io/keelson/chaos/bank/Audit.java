package io.keelson.chaos.bank;

import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Judges the books of a bank that has closed, and reports to their history. A transaction has taken effect if its
 * teller was told so, or if anybody has seen any of it. Then everybody must see all of it, and no other may hold its
 * transfers.
 */
public final class Audit {
    private final Books books;
    private final Set<Attempt> seen = new HashSet<>();

    private Audit(Books books) {
        this.books = books;
    }

    /** Call this once every transaction has ended, the auditors have caught up and every replica has been added. */
    public static void check(Books books) {
        Audit audit = new Audit(books);
        audit.findWhatWasSeen();
        audit.checkTransfers();
        audit.checkStatements();
        audit.checkTotals();
    }

    private void findWhatWasSeen() {
        for (Posting posting : books.postings()) {
            if (books.statements().stream().anyMatch(statement -> statement.shows(posting))
                    && seen.add(posting.attempt())
                    && posting.attempt().state() == Attempt.State.ABORTED) {
                books.report(Kind.ABORTED_READ, posting + ", was shown as committed");
            }
        }
    }

    private boolean tookEffect(Attempt attempt) {
        return attempt.state() == Attempt.State.COMMITTED || (attempt.mayHaveCommitted() && seen.contains(attempt));
    }

    private void checkTransfers() {
        Map<Integer, Attempt> doneBy = new HashMap<>();
        for (Attempt attempt : books.attempts()) {
            for (int transfer : tookEffect(attempt) ? attempt.transfers() : List.<Integer>of()) {
                Attempt earlier = doneBy.putIfAbsent(transfer, attempt);
                if (earlier != null) {
                    books.report(
                            Kind.DUPLICATE,
                            "transfer %s took effect in %s, and in %s".formatted(transfer, earlier, attempt));
                }
            }
        }
        for (TopicPartition input : BankTopics.TRANSFERS) {
            for (long offset = 0; offset < books.acknowledgedEndOffset(input); offset++) {
                if (!doneBy.containsKey(BankTopics.numberOf(input, offset))) {
                    books.report(Kind.LOST, "%s offset %s: the transfer never took effect".formatted(input, offset));
                }
            }
        }
    }

    private void checkStatements() {
        List<Posting> due = new ArrayList<>();
        Map<Integer, Posting> lastDebits = new TreeMap<>();
        for (Posting posting : books.postings()) {
            if (!tookEffect(posting.attempt())) {
                continue;
            }
            if (posting.partition().equals(BankTopics.LAST_DEBITS)) {
                lastDebits.merge(
                        posting.account(), posting, (one, other) -> one.offset() > other.offset() ? one : other);
            } else {
                due.add(posting);
            }
        }
        due.addAll(lastDebits.values());
        for (Statement statement : books.statements()) {
            if (!statement.hasCaughtUp()) {
                books.report(
                        Kind.STUCK,
                        "%s: %s got no further than offset %s"
                                .formatted(statement.partition(), statement.witness(), statement.nextOffset()));
            }
            for (Posting posting : due) {
                if (posting.partition().equals(statement.partition())
                        && posting.offset() < statement.nextOffset()
                        && !statement.shows(posting)) {
                    books.report(kindOfAbsence(posting), "%s lacks %s".formatted(statement.witness(), posting));
                }
            }
        }
    }

    private Kind kindOfAbsence(Posting posting) {
        if (posting.partition().equals(BankTopics.LAST_DEBITS)) {
            return Kind.VANISHED;
        }
        return seen.contains(posting.attempt()) ? Kind.TORN_TRANSACTION : Kind.LOST;
    }

    /** Whichever statement is taken for each partition of the ledger, the total is zero. */
    private void checkTotals() {
        long lowest = 0;
        long highest = 0;
        for (TopicPartition partition : BankTopics.LEDGER) {
            LongSummaryStatistics balances = books.statements().stream()
                    .filter(statement -> statement.partition().equals(partition) && statement.hasCaughtUp())
                    .mapToLong(Statement::balance)
                    .summaryStatistics();
            if (balances.getCount() == 0) {
                return;
            }
            lowest += balances.getMin();
            highest += balances.getMax();
        }
        if (lowest != 0 || highest != 0) {
            books.report(
                    Kind.TOTAL_CHANGED, "the ledger adds up to %s, not 0".formatted(lowest != 0 ? lowest : highest));
        }
    }
}
