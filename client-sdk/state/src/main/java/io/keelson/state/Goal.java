package io.keelson.state;

import io.keelson.client.KeelsonException;
import io.keelson.client.Position;
import io.keelson.client.threaded.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** An end that a partition has had since this was made, for a copy to reach. It keeps asking, and never waits. */
final class Goal {
    private static final Duration RETRY = Duration.ofMillis(200);

    private final Supplier<CompletableFuture<Position>> question;
    private final Supplier<Optional<Checkpoint>> standing;
    private CompletableFuture<Position> answer;
    private Deadline nextQuestion = Deadline.after(RETRY);

    /** @param standing the copy's checkpoint, while the partition's leader is known to accept it */
    Goal(Supplier<CompletableFuture<Position>> question, Supplier<Optional<Checkpoint>> standing) {
        this.question = question;
        this.standing = standing;
        this.answer = question.get();
    }

    /** Empty until a leader has said, of the very topic that the copy follows. */
    OptionalLong offset() {
        Optional<Checkpoint> checkpoint = standing.get();
        if (!answer.isDone() || checkpoint.isEmpty()) {
            return OptionalLong.empty();
        }
        try {
            Position end = Outcomes.of(answer);
            if (end.topicId().equals(checkpoint.get().position().topicId())) {
                return OptionalLong.of(end.offset());
            }
        } catch (KeelsonException failure) {
            // The client has warned of the cause, and the follower meets any that lasts.
        }
        if (nextQuestion.hasPassed()) {
            nextQuestion = Deadline.after(RETRY);
            answer = question.get();
        }
        return OptionalLong.empty();
    }

    boolean isReached() {
        OptionalLong end = offset();
        return end.isPresent()
                && standing.get()
                        .filter(checkpoint -> checkpoint.offset() >= end.getAsLong())
                        .isPresent();
    }
}
