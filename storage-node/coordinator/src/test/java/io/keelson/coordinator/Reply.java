package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import java.util.function.Consumer;

/** What the caller of a coordinator has been told. */
final class Reply implements Consumer<LeaderReply> {
    private LeaderReply reply;

    @Override
    public void accept(LeaderReply given) {
        assertThat(reply).as("an earlier answer to the same call").isNull();
        reply = given;
    }

    boolean isWaiting() {
        return reply == null;
    }

    /** Fails unless the call has succeeded. */
    LeaderReply get() {
        assertThat(reply).as("the answer").isNotNull();
        assertThat(reply.hasFailure()).as("%s", reply).isFalse();
        return reply;
    }

    /** Null if the call has succeeded. */
    ErrorCode error() {
        assertThat(reply).as("the answer").isNotNull();
        return reply.hasFailure() ? reply.getFailure().getCode() : null;
    }
}
