package io.keelson.security.sasl;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;

/** One end of one login. One thread uses it at a time. */
public interface Conversation {
    /**
     * Takes the other end's token, and gives the next. A client's first call takes an empty one.
     *
     * @throws RefusedException with NOT_AUTHENTICATED, if the login has failed
     */
    byte[] answer(byte[] token);

    /** Whether the other end has proved all that the mechanism asks of it. */
    boolean isComplete();

    /** A node's end. */
    interface Examination extends Conversation {
        /** Whom the client claims to be, or empty text. It is true only once the login is complete. */
        String name();
    }

    static RefusedException failure(String causeAndRemedy) {
        return new RefusedException(new Refusal(ErrorCode.NOT_AUTHENTICATED, causeAndRemedy));
    }
}
