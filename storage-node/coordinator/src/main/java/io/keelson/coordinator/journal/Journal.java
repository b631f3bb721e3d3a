package io.keelson.coordinator.journal;

import static io.keelson.model.Invariant.check;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Loop;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.LeaderReply;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a coordinator's decisions into records. A record is replayed as it is put, so the next decision builds on it,
 * and no reply leaves before everything that it rests on is committed. If the leadership ends first, the state goes
 * with it. Owned by the partition's loop.
 *
 * <p>A decision makes its checks, and throws {@link RefusedException}, before its first put. Its records are one batch,
 * and so all or nothing, up to {@link Limits#MAX_BATCH_BYTES}.
 */
public final class Journal {
    private static final byte FORMAT_VERSION = 1;
    private static final int FIRST_BUFFER_BYTES = 512;

    private final Ledger ledger;
    private final Loop loop;
    private final Supplier<Coordinator> state;
    private @Nullable BatchBuilder unwritten;
    private boolean isDeciding;

    public Journal(Ledger ledger, Loop loop, Supplier<Coordinator> state) {
        this.ledger = ledger;
        this.loop = loop;
        this.state = state;
    }

    /** Replays a stored record. It does nothing with one that only proved a leadership. */
    public static void replay(Coordinator state, ByteString key, @Nullable ByteString value)
            throws InvalidProtocolBufferException {
        ByteString message = messageIn(key);
        if (!message.isEmpty()) {
            state.replay(message, value == null ? null : messageIn(value));
        }
    }

    public Ledger ledger() {
        return ledger;
    }

    /** Makes a decision, and sends the reply that it gives. */
    public void answer(Supplier<LeaderReply> decision, Consumer<LeaderReply> reply) {
        LeaderReply.Builder decided = LeaderReply.newBuilder();
        if (decide(() -> decided.mergeFrom(decision.get()), reply)) {
            send(decided.build(), reply);
        }
    }

    /** Makes a decision that has nothing to say, and confirms it. */
    public void carryOut(Runnable decision, Consumer<LeaderReply> reply) {
        if (decide(decision, reply)) {
            send(Replies.DONE, reply);
        }
    }

    /** Makes a decision, or else sends its refusal and returns false. */
    public boolean decide(Runnable decision, Consumer<LeaderReply> reply) {
        Optional<Refusal> refusal = attempt(decision);
        refusal.ifPresent(cause -> refuse(cause, reply));
        return refusal.isEmpty();
    }

    /** Makes a decision that nobody waits for. Whatever calls for it must do so again, if it is refused. */
    public Optional<Refusal> attempt(Runnable decision) {
        check(!isDeciding, "decisions do not nest", ledger.partition());
        isDeciding = true;
        try {
            decision.run();
            return Optional.empty();
        } catch (RefusedException refused) {
            return Optional.of(refused.refusal());
        } finally {
            isDeciding = false;
            flush();
        }
    }

    /** A refusal that is final needs proof, or a deposed coordinator could deny what its successor has granted. */
    public void refuse(Refusal refusal, Consumer<LeaderReply> reply) {
        Optional<Refusal> atOnce = refusal.isRetriable() ? Optional.of(refusal) : attempt(this::proveLeadership);
        atOnce.ifPresentOrElse(
                cause -> reply.accept(Replies.refusing(cause)), () -> send(Replies.refusing(refusal), reply));
    }

    /** Sends a reply once the present state is committed. */
    public void send(LeaderReply decided, Consumer<LeaderReply> reply) {
        ledger.whenCommitted(failure -> reply.accept(failure.or(ledger::doubt)
                .map(cause -> Replies.refusing(Replies.unavailable(cause.message())))
                .orElse(decided)));
    }

    /** Throws {@link RefusedException} if this is the decision's first record, and the partition takes none now. */
    public void put(MessageLite key, @Nullable MessageLite value) {
        byte[] keyBytes = encode(key);
        byte[] valueBytes = value == null ? null : encode(value);
        batch().add(loop.wallClockMillis(), keyBytes, valueBytes, List.of());
        try {
            replay(
                    state.get(),
                    UnsafeByteOperations.unsafeWrap(keyBytes),
                    valueBytes == null ? null : UnsafeByteOperations.unsafeWrap(valueBytes));
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("A coordinator cannot read its own record", e);
        }
    }

    /** Makes the decision's reply wait for a commit even if it changes nothing, which only a true leader achieves. */
    public void proveLeadership() {
        if (unwritten == null) {
            batch().add(loop.wallClockMillis(), new byte[] {FORMAT_VERSION}, null, List.of());
        }
    }

    private BatchBuilder batch() {
        check(isDeciding, "records come from a decision", ledger.partition());
        if (unwritten == null) {
            Optional<Refusal> objection = ledger.objectionToWrite();
            if (objection.isPresent()) {
                throw new RefusedException(Replies.unavailable(objection.get().message()));
            }
        } else if (unwritten.sizeBytes() < Limits.MAX_BATCH_BYTES) {
            return unwritten;
        }
        flush();
        unwritten = new BatchBuilder(FIRST_BUFFER_BYTES);
        return unwritten;
    }

    private void flush() {
        if (unwritten != null) {
            RecordBatch batch = unwritten.build(Compression.NONE);
            unwritten = null;
            ledger.append(batch);
        }
    }

    private static byte[] encode(MessageLite message) {
        return ByteBuffer.allocate(1 + message.getSerializedSize())
                .put(FORMAT_VERSION)
                .put(message.toByteArray())
                .array();
    }

    private static ByteString messageIn(ByteString field) throws InvalidProtocolBufferException {
        if (field.isEmpty() || field.byteAt(0) != FORMAT_VERSION) {
            throw new InvalidProtocolBufferException("it is not of format version " + FORMAT_VERSION);
        }
        return field.substring(1);
    }
}
