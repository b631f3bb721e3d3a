package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** One connection to a {@link KafkaNode}. It frames its messages with Kafka's own classes, and not the listener's. */
public final class KafkaClient {
    public static final String CLIENT_ID = "test-client";

    private record Sent(ApiMessageType type, short version, int correlationId) {}

    private final KafkaNode node;
    private final EmbeddedChannel socket;
    private final Deque<Sent> unanswered = new ArrayDeque<>();
    private int lastCorrelationId;

    KafkaClient(KafkaNode node, EmbeddedChannel socket) {
        this.node = node;
        this.socket = socket;
    }

    /** A request as it crosses the wire. */
    public static byte[] frameOf(ApiMessage request, int version, int correlationId) {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(request.apiKey())
                .setRequestApiVersion((short) version)
                .setCorrelationId(correlationId)
                .setClientId(CLIENT_ID);
        short headerVersion = ApiMessageType.fromApiKey(request.apiKey()).requestHeaderVersion((short) version);
        ByteBuffer head =
                MessageUtil.toByteBufferAccessor(header, headerVersion).buffer();
        ByteBuffer body =
                MessageUtil.toByteBufferAccessor(request, (short) version).buffer();
        int length = head.remaining() + body.remaining();
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .put(head)
                .put(body)
                .array();
    }

    /** Sends the request, and lets time pass until its reply is here. */
    public <R extends ApiMessage> R call(ApiMessage request, int version) {
        return send(request, version).receive();
    }

    /** Sends the request, and lets no time pass. */
    public KafkaClient send(ApiMessage request, int version) {
        unanswered.add(new Sent(ApiMessageType.fromApiKey(request.apiKey()), (short) version, ++lastCorrelationId));
        return sendBytes(frameOf(request, version, lastCorrelationId));
    }

    public KafkaClient sendBytes(byte[] bytes) {
        if (socket.isOpen()) {
            socket.writeInbound(Unpooled.wrappedBuffer(bytes));
        }
        node.loop.settle();
        return this;
    }

    /** The latest request is one that gets no reply. */
    public void expectNoReply() {
        unanswered.removeLast();
    }

    /** The reply to the oldest request that has had none. */
    @SuppressWarnings("unchecked")
    public <R extends ApiMessage> R receive() {
        Sent sent = unanswered.remove();
        ByteBufferAccessor frame = new ByteBufferAccessor(receiveBytes());
        assertThat(new ResponseHeaderData(frame, sent.type.responseHeaderVersion(sent.version)).correlationId())
                .isEqualTo(sent.correlationId);
        ApiMessage reply = sent.type.newResponse();
        reply.read(frame, sent.version);
        assertThat(frame.remaining()).isZero();
        return (R) reply;
    }

    /** The next frame, without its length. */
    public ByteBuffer receiveBytes() {
        node.await("a reply", () -> hasReply() || !isOpen());
        assertThat(hasReply()).as("a reply, before the connection was closed").isTrue();
        ByteBuf frame = socket.readOutbound();
        assertThat(frame.readInt()).isEqualTo(frame.readableBytes());
        byte[] bytes = ByteBufUtil.getBytes(frame);
        frame.release();
        return ByteBuffer.wrap(bytes);
    }

    public boolean hasReply() {
        return !socket.outboundMessages().isEmpty();
    }

    public boolean isOpen() {
        return socket.isOpen();
    }

    /** Whether the node is taking what this client sends. */
    public boolean isBeingRead() {
        return socket.config().isAutoRead();
    }

    public void close() {
        socket.finishAndReleaseAll();
        node.loop.settle();
    }
}
