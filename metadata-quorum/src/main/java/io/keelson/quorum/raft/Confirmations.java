package io.keelson.quorum.raft;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Requests to confirm the leadership, each waiting for a majority to acknowledge a round that began after it. */
final class Confirmations {
    private static final int MAX_WAITING = 100_000;

    private record Request(long round, Consumer<Boolean> answer) {}

    private final Deque<Request> waiting = new ArrayDeque<>();
    private final Deque<Runnable> answered = new ArrayDeque<>();

    void await(long round, Consumer<Boolean> answer) {
        if (waiting.size() < MAX_WAITING) {
            waiting.add(new Request(round, answer));
        } else {
            refuse(answer);
        }
    }

    void refuse(Consumer<Boolean> answer) {
        answered.add(() -> answer.accept(false));
    }

    void confirmThrough(long round) {
        while (!waiting.isEmpty() && waiting.getFirst().round() <= round) {
            Consumer<Boolean> answer = waiting.removeFirst().answer();
            answered.add(() -> answer.accept(true));
        }
    }

    void refuseAll() {
        waiting.forEach(request -> refuse(request.answer()));
        waiting.clear();
    }

    /** Gives one answer that is ready, and returns whether there was one. */
    boolean answerNext() {
        Runnable next = answered.poll();
        if (next != null) {
            next.run();
        }
        return next != null;
    }
}
