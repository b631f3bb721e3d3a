package io.keelson.client.produce;

import static io.keelson.model.Invariant.check;

import io.keelson.batch.RecordBatch;
import io.keelson.client.Trouble;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.TransactionRef;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Numbers a partition's batches in one transaction. A higher epoch is the next one's, so a gap is never mended. */
final class TransactionalNumbering implements Numbering {
    private final TransactionRef transaction;
    private final Consumer<Trouble> doom;
    private int nextSequence;
    private boolean hasFailed;

    TransactionalNumbering(TransactionRef transaction, Consumer<Trouble> doom) {
        this.transaction = transaction;
        this.doom = doom;
    }

    @Override
    public @Nullable Identity next(int recordCount) {
        if (hasFailed) {
            return null;
        }
        Identity identity =
                new Identity(transaction.getProducerId(), (short) transaction.getProducerEpoch(), nextSequence, true);
        nextSequence = RecordBatch.sequenceAfter(nextSequence, recordCount);
        return identity;
    }

    @Override
    public void onFailure(Trouble why) {
        hasFailed = true;
        doom.accept(why);
    }

    @Override
    public void restart() {
        check(hasFailed, "a gap follows a failure", transaction);
    }

    @Override
    public @Nullable Refusal obstacle() {
        return null;
    }
}
