package io.keelson.kafka.protocol;

import io.keelson.broker.Broker;
import java.util.function.Supplier;

/** The other end of a connection. Use it on the connection's loop. */
public interface Client {
    /** What a translation remembers from one request to the next. */
    interface Kept {
        /** The connection has ended. */
        void close();
    }

    /** Only the requests that may come before a login have none. */
    Broker broker();

    SignIn signIn();

    /** Its IP address. */
    String host();

    /** This connection's one value of the type. */
    <T extends Kept> T kept(Class<T> type, Supplier<T> first);

    /** Says how much memory is kept for this connection from now on. If that is refused, none counts as kept. */
    boolean mayKeep(long bytes);

    /** Closes the connection, and logs why. Requests under way are still carried out. */
    void hangUp(String cause);
}
