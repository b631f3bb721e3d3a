package io.keelson.kafka.protocol;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One of Kafka's APIs, and the versions of it that are served.
 *
 * @param firstFlexibleVersion from this one on, the headers have tagged fields
 * @param blank makes a request to decode into
 */
public record Api<Q extends ApiMessage, R extends ApiMessage>(
        int key, int minVersion, int maxVersion, int firstFlexibleVersion, Supplier<Q> blank, Handler<Q, R> handler) {
    public static final int PRODUCE = 0;
    public static final int FETCH = 1;
    public static final int SASL_HANDSHAKE = 17;
    public static final int API_VERSIONS = 18;
    public static final int SASL_AUTHENTICATE = 36;
    public static final int NEVER_FLEXIBLE = Short.MAX_VALUE;

    /** Runs on the caller's loop. It replies exactly once, perhaps from inside the call, and even if it has hung up. */
    public interface Handler<Q, R> {
        void handle(Caller caller, Q request, Consumer<R> reply);
    }

    public boolean serves(int version) {
        return version >= minVersion && version <= maxVersion;
    }

    public String name() {
        return blank.get().getClass().getSimpleName().replace("RequestData", "");
    }
}
