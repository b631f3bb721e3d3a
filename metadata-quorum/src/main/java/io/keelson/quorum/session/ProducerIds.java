package io.keelson.quorum.session;

import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.ControllerReply;
import io.keelson.proto.peer.v1.ReserveProducerIds;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Issues producer ids from blocks that the controller has reserved for this process. It asks for the next block while
 * the last is half full, so producers can start when there is no quorum. Runs on the control loop.
 */
public final class ProducerIds {
    private static final int LOW_STOCK = 500;

    private final ControllerCalls calls;
    private final Deque<Long> stock = new ArrayDeque<>();
    private final Deque<Consumer<Answer<Long>>> waiting = new ArrayDeque<>();
    private boolean reserving;

    public ProducerIds(ControllerCalls calls) {
        this.calls = calls;
    }

    public void next(Consumer<Answer<Long>> reply) {
        if (waiting.size() >= ControllerCalls.MAX_PENDING) {
            reply.accept(Answer.refused(ControllerCalls.busy()));
            return;
        }
        waiting.add(reply);
        serve();
    }

    /** Reserves a block if the stock is low. */
    public void restock() {
        if (!reserving && stock.size() < LOW_STOCK) {
            reserving = true;
            calls.call(
                    ControllerCall.newBuilder().setReserveProducerIds(ReserveProducerIds.getDefaultInstance()),
                    answer -> {
                        reserving = false;
                        answer.handle(this::onBlock, this::onRefused);
                    });
        }
    }

    private void onBlock(ControllerReply reply) {
        LongStream.range(reply.getFirstProducerId(), reply.getEndProducerId()).forEach(stock::add);
        serve();
    }

    private void onRefused(Refusal refusal) {
        List<Consumer<Answer<Long>>> refused = List.copyOf(waiting);
        waiting.clear();
        refused.forEach(reply -> reply.accept(Answer.refused(refusal)));
    }

    private void serve() {
        while (!waiting.isEmpty() && !stock.isEmpty()) {
            waiting.remove().accept(Answer.of(stock.remove()));
        }
        restock();
    }
}
