package io.keelson.wire;

import java.util.Optional;

/** A client's connection to a node, whatever it speaks. Use it on the loop that reads it. */
public interface Line {
    /** The client's IP address. */
    String host();

    boolean isEncrypted();

    /** That of the certificate which the client showed and TLS accepted, as RFC 2253 writes it. */
    Optional<String> subject();

    /** Lifts the bound on what a stranger may send. */
    void trust();

    /** Runs the task when the connection has ended, which it may have already. */
    void whenEnded(Runnable task);

    /** Closes the connection at once. */
    void cut(String cause);
}
