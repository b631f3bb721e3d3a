package io.keelson.client;

/**
 * The transaction has not committed, and never will. Call {@link Producer#abortTransaction}, and do the work again in
 * another. If the reason is {@link Reason#PRODUCER_FENCED} or {@link Reason#UNKNOWN_TRANSACTIONAL_ID} there can be no
 * other, so close the producer.
 */
public final class TransactionAbortedException extends KeelsonException {
    private static final long serialVersionUID = 1;

    public TransactionAbortedException(Reason reason, String message) {
        super(reason, message);
    }
}
