package io.keelson.chaos.bank;

import java.util.List;
import java.util.Locale;

/** One transaction of a teller, with all that the teller knows of its fate. */
final class Attempt {
    enum State {
        /** No commit has been asked for, so it must never show. */
        OPEN,
        /** A commit has been asked for, and may have happened. */
        IN_DOUBT,
        COMMITTED,
        ABORTED
    }

    private final String name;
    private final List<Integer> transfers;
    private State state = State.OPEN;

    Attempt(String name, List<Integer> transfers) {
        this.name = name;
        this.transfers = List.copyOf(transfers);
    }

    List<Integer> transfers() {
        return transfers;
    }

    State state() {
        return state;
    }

    void become(State next) {
        state = next;
    }

    boolean mayHaveCommitted() {
        return state == State.IN_DOUBT || state == State.COMMITTED;
    }

    @Override
    public String toString() {
        return "%s (%s)".formatted(name, state.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }
}
