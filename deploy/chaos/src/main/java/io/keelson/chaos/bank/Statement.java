package io.keelson.chaos.bank;

import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The postings that one reader or one replica shows as committed in one partition. It judges each as it comes. */
final class Statement {
    private final String witness;
    private final TopicPartition partition;
    private final Books books;
    private final BitSet seen = new BitSet();
    private long nextOffset;
    private long balance;

    Statement(String witness, TopicPartition partition, Books books) {
        this.witness = witness;
        this.partition = partition;
        this.books = books;
    }

    void saw(long offset, byte @Nullable [] value) {
        if (offset < nextOffset) {
            report(Kind.REWIND, offset, "a record, when offset %s was next".formatted(nextOffset));
        }
        nextOffset = offset + 1;
        int number = Posting.numberIn(value);
        Posting posting = number >= 0 && number < books.postings().size()
                ? books.postings().get(number)
                : null;
        if (posting == null || !posting.partition().equals(partition) || !Arrays.equals(value, posting.value())) {
            report(Kind.NEVER_SENT, offset, "a record that no teller sent there");
            return;
        }
        // Judged now, since a transaction that is read while it is open may yet commit.
        if (!posting.attempt().mayHaveCommitted()) {
            report(Kind.ABORTED_READ, offset, "a record of " + posting.attempt());
        } else if (posting.offset() != offset) {
            report(seen.get(number) ? Kind.DUPLICATE : Kind.INCONSISTENT_OFFSET, offset, "the record of " + posting);
        }
        seen.set(number);
        balance += posting.amount();
    }

    /** It has shown all that it has below the offset. */
    void reached(long offset) {
        nextOffset = Math.max(nextOffset, offset);
    }

    String witness() {
        return witness;
    }

    TopicPartition partition() {
        return partition;
    }

    long nextOffset() {
        return nextOffset;
    }

    long balance() {
        return balance;
    }

    boolean shows(Posting posting) {
        return seen.get(posting.number());
    }

    boolean hasCaughtUp() {
        return nextOffset >= books.acknowledgedEndOffset(partition);
    }

    private void report(Kind kind, long offset, String what) {
        books.report(kind, "%s offset %s: %s showed %s".formatted(partition, offset, witness, what));
    }
}
