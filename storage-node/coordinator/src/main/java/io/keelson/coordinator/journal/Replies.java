package io.keelson.coordinator.journal;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import java.util.Optional;

/** Makes and reads the replies of leaders. */
public final class Replies {
    /** For a call that succeeds and has nothing to say. */
    public static final LeaderReply DONE = LeaderReply.getDefaultInstance();

    private Replies() {}

    public static LeaderReply refusing(Refusal refusal) {
        return LeaderReply.newBuilder().setFailure(refusal.toProto()).build();
    }

    public static Optional<Refusal> refusalIn(LeaderReply reply) {
        return reply.hasFailure() ? Optional.of(Refusal.from(reply.getFailure())) : Optional.empty();
    }

    /** Whatever keeps a coordinator from its partition, its clients have the same remedy: to try again. */
    public static Refusal unavailable(String cause) {
        return new Refusal(ErrorCode.COORDINATOR_UNAVAILABLE, "The coordinator is not available. " + cause);
    }

    @FormatMethod
    public static RefusedException refuse(ErrorCode code, String format, Object... arguments) {
        return new RefusedException(Refusal.of(code, format, arguments));
    }
}
