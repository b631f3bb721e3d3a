package io.keelson.replication;

import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/** Writes that are in the log and wait for some offset to pass them. */
final class PendingWrites {
    private record Write(long baseOffset, long endOffset, Consumer<Answer<Long>> done) {}

    private static final Comparator<Write> BY_END_OFFSET = Comparator.comparingLong(Write::endOffset);

    private final Queue<Write> writes = new PriorityQueue<>(1, BY_END_OFFSET);

    boolean isEmpty() {
        return writes.isEmpty();
    }

    void add(long baseOffset, long endOffset, Consumer<Answer<Long>> done) {
        writes.add(new Write(baseOffset, endOffset, done));
    }

    void acknowledgeThrough(long offset) {
        while (!writes.isEmpty() && writes.element().endOffset <= offset) {
            Write write = writes.remove();
            write.done.accept(Answer.of(write.baseOffset));
        }
    }

    /** The writes stay in the log and may yet commit, so all that can be said is that their outcome is unknown. */
    void abandon(String cause) {
        Refusal unknown = new Refusal(ErrorCode.OUTCOME_UNKNOWN, cause);
        // Emptied first, since a caller may retry from inside its callback.
        List<Write> abandoned = writes.stream().sorted(BY_END_OFFSET).toList();
        writes.clear();
        abandoned.forEach(write -> write.done.accept(Answer.refused(unknown)));
    }
}
