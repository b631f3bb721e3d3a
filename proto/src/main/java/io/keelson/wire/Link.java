package io.keelson.wire;

import io.keelson.model.Refusal;

/**
 * One end of an ordered, two-way stream of messages. It belongs to one loop: call it there, and its listener is called
 * there, never from inside a call to the link.
 *
 * @param <T> what this end sends
 */
public interface Link<T> {
    /** Queues a message; does nothing on a closed link. The queue has no bound of its own: see {@link #isReady}. */
    void send(T message);

    /** False while connecting or while much is queued. The listener hears when it turns true. */
    boolean isReady();

    /** Stops taking messages, which in time stops the other end. Two more messages may still be delivered. */
    void pause();

    /** Takes messages again. */
    void resume();

    /**
     * Ends the stream; the listener hears nothing more. What the accepting end has sent is still delivered. What the
     * dialling end has sent may be dropped.
     */
    void close();

    /** Ends the stream at once and drops what is queued. A dialling end learns the reason, if it is still reading. */
    void abort(String reason);

    /** Ends an accepted stream with an error that any gRPC client can read, after what has been sent. */
    default void refuse(Refusal why) {
        abort(why.code() + ": " + why.message());
    }

    /** Who has dialled an accepted link. */
    default CallOrigin origin() {
        return CallOrigin.LOCAL;
    }

    /**
     * What happens at one end of a link.
     *
     * @param <T> what this end receives
     */
    interface Listener<T> {
        void onMessage(T message);

        /** The link has connected, or has drained its queue. */
        default void onReady() {}

        /** The other end or the network ended the stream. This is the last call. */
        void onClosed(Closure closure);
    }
}
