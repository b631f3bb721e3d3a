package io.keelson.replication;

import static io.keelson.model.Invariant.check;

import io.keelson.model.Answer;
import io.keelson.proto.v1.ErrorCode;
import java.util.function.Consumer;

/** One write, and what its client has been told. */
final class Write implements Consumer<Answer<Long>> {
    private Long offset;
    private ErrorCode error;

    @Override
    public void accept(Answer<Long> answer) {
        check(isWaiting(), "a write is answered once", answer);
        answer.handle(given -> offset = given, refusal -> error = refusal.code());
    }

    boolean isWaiting() {
        return offset == null && error == null;
    }

    Long offset() {
        return offset;
    }

    ErrorCode error() {
        return error;
    }
}
