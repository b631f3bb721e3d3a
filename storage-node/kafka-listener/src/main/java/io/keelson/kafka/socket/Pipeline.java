package io.keelson.kafka.socket;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one connection that are under way. Replies leave in the order of the requests. Writes overlap each
 * other, and any other request runs alone, so a client sees what it would if all ran one at a time.
 */
final class Pipeline {
    /** One request's place in the order. */
    static final class Turn {
        final RequestHeader header;
        final long weightBytes;
        final boolean isProduce;

        @Nullable
        ApiMessage reply;

        Turn(Request request) {
            header = request.header();
            weightBytes = request.weightBytes();
            isProduce = request.isProduce();
        }
    }

    private final Deque<Turn> turns = new ArrayDeque<>();
    private long weightBytes;

    boolean isEmpty() {
        return turns.isEmpty();
    }

    long weightBytes() {
        return weightBytes;
    }

    /** Of the request that is under way, if that is no write. */
    long waitingBytes() {
        return turns.isEmpty() || turns.getFirst().isProduce ? 0 : weightBytes;
    }

    boolean admits(boolean isProduce) {
        return turns.isEmpty() || (isProduce && turns.getLast().isProduce);
    }

    Turn add(Request request) {
        Turn turn = new Turn(request);
        turns.addLast(turn);
        weightBytes += turn.weightBytes;
        return turn;
    }

    /** Whether the first turn has its reply. */
    boolean isAnswered() {
        return !turns.isEmpty() && turns.getFirst().reply != null;
    }

    Turn take() {
        weightBytes -= turns.getFirst().weightBytes;
        return turns.removeFirst();
    }
}
