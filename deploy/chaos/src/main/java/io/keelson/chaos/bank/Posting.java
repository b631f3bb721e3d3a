package io.keelson.chaos.bank;

import io.keelson.client.TopicPartition;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One record that a transaction sends. Its key is the account, and its value is its number and the amount. */
final class Posting {
    static final long NO_OFFSET = -1;

    private final int number;
    private final Attempt attempt;
    private final TopicPartition partition;
    private final int account;
    private final int amount;
    private long offset = NO_OFFSET;

    Posting(int number, Attempt attempt, TopicPartition partition, int account, int amount) {
        this.number = number;
        this.attempt = attempt;
        this.partition = partition;
        this.account = account;
        this.amount = amount;
    }

    /** Negative if that is no posting's value. */
    static int numberIn(byte @Nullable [] value) {
        return value == null || value.length != 2 * Integer.BYTES
                ? -1
                : ByteBuffer.wrap(value).getInt();
    }

    int number() {
        return number;
    }

    Attempt attempt() {
        return attempt;
    }

    TopicPartition partition() {
        return partition;
    }

    int account() {
        return account;
    }

    int amount() {
        return amount;
    }

    /** That of its receipt. A transaction commits only when all its postings have one. */
    long offset() {
        return offset;
    }

    void acknowledge(long receiptOffset) {
        offset = receiptOffset;
    }

    byte[] key() {
        return ByteBuffer.allocate(Integer.BYTES).putInt(account).array();
    }

    byte[] value() {
        return ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(number)
                .putInt(amount)
                .array();
    }

    @Override
    public String toString() {
        return "%s offset %s: %s for account %s, by %s".formatted(partition, offset, amount, account, attempt);
    }
}
