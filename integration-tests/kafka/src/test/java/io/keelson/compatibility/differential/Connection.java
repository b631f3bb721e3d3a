package io.keelson.compatibility.differential;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.utils.Utils;

/**
 * A socket to one node, which sends any message at any version. The caller names the reply's type by assigning it. A
 * reply is null if the node closed the connection instead, and that outcome is compared like any other.
 */
final class Connection implements AutoCloseable {
    static final String CLIENT_ID = "differential";

    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration SETTLING_TIME = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(20);

    /** These say only "not yet", so no scenario can count on seeing them. */
    private static final Set<Errors> NOT_YET =
            Set.of(Errors.COORDINATOR_LOAD_IN_PROGRESS, Errors.CONCURRENT_TRANSACTIONS);

    private final Side side;
    private final int node;
    private final Socket socket = new Socket();
    private final Deque<Pending<?>> unanswered = new ArrayDeque<>();
    private int correlationId;

    Connection(Side side, int node, InetSocketAddress address) {
        this.side = side;
        this.node = node;
        try {
            socket.connect(address);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) REPLY_TIMEOUT.toMillis());
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    int node() {
        return node;
    }

    /** Asks, and compares the reply with the other side's for the step of this name. */
    <R extends ApiMessage> R compare(String step, ApiMessage request, int version) {
        return compareWhen(step, request, version, reply -> true);
    }

    /** Asks again until the reply is the awaited one or ten seconds have passed, and compares only the last. */
    <R extends ApiMessage> R compareWhen(String step, ApiMessage request, int version, Predicate<R> isAwaited) {
        return this.<R>repeat(request, version, isAwaited).compare(step);
    }

    /** Asks without comparing. Like the others, it asks again while a coordinator says "not yet". */
    <R extends ApiMessage> R ask(ApiMessage request, int version) {
        return askUntil(request, version, reply -> true);
    }

    /** Asks again until the reply is the awaited one, and fails if that takes ten seconds. */
    <R extends ApiMessage> R askUntil(ApiMessage request, int version, Predicate<R> isAwaited) {
        R reply = this.<R>repeat(request, version, isAwaited).get();
        if (reply == null || !isAwaited.test(reply)) {
            throw new AssertionError(
                    "Node %d answered %s with %s".formatted(node, request, reply == null ? "a close" : reply));
        }
        return reply;
    }

    /** Sends once, and does not wait: for pipelines, and for requests that wait for those of other connections. */
    <R extends ApiMessage> Pending<R> start(ApiMessage request, int version) {
        post(request, version);
        Pending<R> pending = new Pending<>(ApiMessageType.fromApiKey(request.apiKey()), correlationId, (short) version);
        unanswered.add(pending);
        return pending;
    }

    /** Sends a request that gets no reply. A version that does not exist gets the body of the nearest that does. */
    void post(ApiMessage request, int version) {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(request.apiKey())
                .setRequestApiVersion((short) version)
                .setClientId(CLIENT_ID)
                .setCorrelationId(++correlationId);
        short nearest = (short)
                Math.max(request.lowestSupportedVersion(), Math.min(version, request.highestSupportedVersion()));
        short headerVersion = ApiMessageType.fromApiKey(request.apiKey()).requestHeaderVersion(nearest);
        byte[] frame = Utils.toArray(RequestUtils.serialize(header, headerVersion, request, nearest));
        write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                .putInt(frame.length)
                .put(frame)
                .array());
    }

    /** Sends these bytes as they are. */
    void write(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException closed) {
            // Reading the next reply finds that out.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private <R extends ApiMessage> Pending<R> repeat(ApiMessage request, int version, Predicate<R> isAwaited) {
        long deadlineNanos = System.nanoTime() + SETTLING_TIME.toNanos();
        while (true) {
            Pending<R> pending = start(request, version);
            R reply = pending.get();
            if (reply == null
                    || (!pending.saysNotYet() && isAwaited.test(reply))
                    || System.nanoTime() > deadlineNanos) {
                return pending;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** A request that has been sent. */
    final class Pending<R extends ApiMessage> {
        private final ApiMessageType api;
        private final int id;
        private short version;
        private R reply;

        private Pending(ApiMessageType api, int id, short version) {
            this.api = api;
            this.id = id;
            this.version = version;
        }

        /** Waits for the reply, and for those before it. */
        R get() {
            while (unanswered.contains(this)) {
                unanswered.remove().receive();
            }
            return reply;
        }

        R compare(String step) {
            if (get() == null) {
                side.compare(step, Transcript.CLOSED);
            } else {
                side.compare(step, reply, version);
            }
            return reply;
        }

        private boolean saysNotYet() {
            JsonNode tree = Decoding.tree(reply, version);
            return Stream.of("errorCode", "partitionErrorCode")
                    .flatMap(field -> tree.findValues(field).stream())
                    .anyMatch(code -> NOT_YET.contains(Errors.forCode(code.shortValue())));
        }

        private void receive() {
            try {
                DataInputStream in = new DataInputStream(socket.getInputStream());
                byte[] frame = new byte[in.readInt()];
                in.readFully(frame);
                parse(ByteBuffer.wrap(frame));
            } catch (EOFException | SocketException closed) {
                // The reply stays null.
            } catch (IOException cause) {
                throw new UncheckedIOException("Node %d did not answer %s".formatted(node, api.name), cause);
            }
        }

        @SuppressWarnings("unchecked")
        private void parse(ByteBuffer frame) {
            ByteBufferAccessor in = new ByteBufferAccessor(frame);
            int answeredId = new ResponseHeaderData(in, api.responseHeaderVersion(version)).correlationId();
            if (api == ApiMessageType.API_VERSIONS
                    && frame.getShort(frame.position()) == Errors.UNSUPPORTED_VERSION.code()) {
                version = 0;
            }
            reply = (R) api.newResponse();
            reply.read(in, version);
            if (answeredId != id || frame.hasRemaining()) {
                throw new AssertionError("The reply to request %d has the id %d and %d bytes too many: %s"
                        .formatted(id, answeredId, frame.remaining(), reply));
            }
        }
    }
}
