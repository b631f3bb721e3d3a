package io.keelson.quorum.session;

import io.keelson.loop.AwakeClock;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.ControllerReply;
import io.keelson.proto.peer.v1.DescribeQuorum;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.peer.v1.ReadMetadataOffset;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.quorum.image.MetadataImage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Calls to the controller, repeated across changes of controller until they are answered or given up. An answer is
 * passed on once this node's image has reached it. Runs on the control loop.
 */
public final class ControllerCalls {
    static final int MAX_PENDING = 1000;

    private static final long REPEAT_MILLIS = 500;
    private static final long UNSENT_LIMIT_MILLIS = 3000;

    /** A change that has been sent gets longer, since giving up leaves its caller in doubt. */
    private static final long SENT_CHANGE_LIMIT_MILLIS = 6000;

    private final class Pending {
        final ControllerCall call;
        final Consumer<Answer<ControllerReply>> callback;
        final long startedMillis = clock.nowMillis();
        long sendAtMillis;
        boolean mayHaveChanged;

        @Nullable
        ControllerReply reply;

        Pending(ControllerCall call, Consumer<Answer<ControllerReply>> callback) {
            this.call = call;
            this.callback = callback;
        }

        boolean isChange() {
            return !call.hasReadOffset()
                    && !call.hasReserveProducerIds()
                    && !call.hasDescribeQuorum()
                    && !call.getBalance().getDryRun();
        }
    }

    private final QuorumContact quorum;
    private final AwakeClock clock;
    private final Deferred poll;
    private final Map<Long, Pending> pending = new LinkedHashMap<>();
    private MetadataImage image = MetadataImage.EMPTY;
    private long nextId;
    private boolean closed;

    public ControllerCalls(Loop loop, QuorumContact quorum, RandomGenerator random) {
        this.quorum = quorum;
        this.clock = new AwakeClock(loop);
        this.poll = new Deferred(loop, () -> poll(image));
        // A controller that remembers the calls of this node's last run must not take new ones for repeats.
        this.nextId = random.nextLong();
    }

    /** Answers with an image that has every change acknowledged before now. */
    public void sync(Consumer<Answer<MetadataImage>> callback) {
        call(
                ControllerCall.newBuilder().setReadOffset(ReadMetadataOffset.getDefaultInstance()),
                answer -> answer.handle(
                        reply -> callback.accept(Answer.of(image)),
                        refusal -> callback.accept(Answer.refused(refusal))));
    }

    public void describeQuorum(Consumer<Answer<QuorumStatus>> callback) {
        call(
                ControllerCall.newBuilder().setDescribeQuorum(DescribeQuorum.getDefaultInstance()),
                answer -> answer.handle(
                        reply -> callback.accept(Answer.of(reply.getQuorum())),
                        refusal -> callback.accept(Answer.refused(refusal))));
    }

    public void balance(BalanceRequest request, Consumer<BalanceResponse> callback) {
        Consumer<Failure> fail = failure ->
                callback.accept(BalanceResponse.newBuilder().setFailure(failure).build());
        call(
                ControllerCall.newBuilder().setBalance(request),
                answer -> answer.handle(
                        reply -> {
                            if (reply.getResponse().hasFailure()) {
                                fail.accept(reply.getResponse().getFailure());
                            } else {
                                callback.accept(reply.getBalance());
                            }
                        },
                        refusal -> fail.accept(refusal.toProto())));
    }

    void call(ControllerCall.Builder call, Consumer<Answer<ControllerReply>> callback) {
        if (closed) {
            callback.accept(Answer.refused(stopping()));
        } else if (pending.size() >= MAX_PENDING) {
            callback.accept(Answer.refused(busy()));
        } else {
            long id = nextId++;
            pending.put(id, new Pending(call.setId(id).build(), callback));
            poll.request();
        }
    }

    public void onReply(ControllerReply reply) {
        Pending call = pending.get(reply.getCallId());
        if (call != null && call.reply == null) {
            call.reply = reply;
            poll.request();
        }
    }

    /** What was sent so far may be lost. */
    public void resend() {
        pending.values().forEach(call -> call.sendAtMillis = 0);
        poll.request();
    }

    /** Sends, answers and gives up whatever is due, given the image that the rest of the node has seen. */
    public void poll(MetadataImage published) {
        image = published;
        long nowMillis = clock.nowMillis();
        boolean isHopeless = closed || quorum.isQuorumDead();
        boolean hasController = quorum.controller().isPresent();
        for (Pending call : List.copyOf(pending.values())) {
            ControllerReply reply = call.reply;
            long limitMillis = call.mayHaveChanged ? SENT_CHANGE_LIMIT_MILLIS : UNSENT_LIMIT_MILLIS;
            if (reply != null && reply.getResponse().getMetadataOffset() <= image.offset()) {
                finish(call, Answer.of(reply));
            } else if (isHopeless || nowMillis - call.startedMillis >= limitMillis) {
                finish(call, lastWord(call));
            } else if (reply == null && hasController && nowMillis >= call.sendAtMillis) {
                call.sendAtMillis = nowMillis + REPEAT_MILLIS;
                call.mayHaveChanged |= quorum.send(ControlMessage.newBuilder().setCall(call.call)) && call.isChange();
            }
        }
    }

    /** Answers every call that is pending. */
    public void close() {
        closed = true;
        poll(image);
    }

    static Refusal busy() {
        return Refusal.of(
                ErrorCode.UNAVAILABLE,
                "%d requests to this node already await the controller. Try again shortly.",
                MAX_PENDING);
    }

    private Answer<ControllerReply> lastWord(Pending call) {
        if (call.reply != null && !call.call.hasReadOffset()) {
            return Answer.of(call.reply); // The outcome is known, and its offset tells the caller what to wait for.
        }
        if (call.mayHaveChanged) {
            String cause = closed ? stopping().message() : quorum.explainSilence();
            return Answer.refused(
                    new Refusal(ErrorCode.OUTCOME_UNKNOWN, "The change may or may not take effect. " + cause));
        }
        return Answer.refused(closed ? stopping() : new Refusal(ErrorCode.NO_QUORUM, quorum.explainSilence()));
    }

    private void finish(Pending call, Answer<ControllerReply> answer) {
        if (pending.remove(call.call.getId()) != null) {
            call.callback.accept(answer);
        }
    }

    private static Refusal stopping() {
        return new Refusal(ErrorCode.UNAVAILABLE, "This node is stopping. Try another.");
    }
}
