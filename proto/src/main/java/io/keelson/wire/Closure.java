package io.keelson.wire;

/** Why a link ended. */
public record Closure(Kind kind, String description) {
    /** Whether what was sent may have been acted on. */
    public boolean mayHaveArrived() {
        return kind != Kind.REFUSED && kind != Kind.DENIED;
    }

    /** What a closure proves. */
    public enum Kind {
        /** Nothing listens at the address: the process is dead, and nothing that was sent arrived. */
        REFUSED,
        /** The connection failed or a deadline passed. What was sent may have arrived. */
        BROKEN,
        /** The ends do not agree on TLS, or one does not trust the other. The description has the remedy. */
        UNTRUSTED,
        /** The login failed, or was missing, so nothing that was sent was read. The description has the remedy. */
        DENIED,
        /** The other end aborted the stream, and the description is its reason. */
        ABORTED,
        /** The other end closed the stream. */
        FINISHED
    }
}
