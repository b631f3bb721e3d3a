package io.keelson.console.http;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.wire.Line;
import io.keelson.wire.grpc.SocketLine;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One socket, which carries one request at a time. Owned by the listener's loop. */
@SuppressWarnings("FutureReturnValueIgnored")
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    private static final int MAX_BODY_BYTES = 2 << 20;

    private static final long BODY_MILLIS = 15_000;

    /** To take a response, or to stay idle. It is longer than Prometheus waits between scrapes. */
    private static final long PATIENCE_MILLIS = 90_000;

    private static final String BUSY = "The node is moving as many large bodies as it may. Try again shortly.";
    private static final Map<String, String> ALWAYS = Map.of(
            "content-security-policy",
                    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors"
                            + " 'none'; require-trusted-types-for 'script'",
            "cross-origin-resource-policy", "same-origin",
            "x-content-type-options", "nosniff",
            "referrer-policy", "same-origin",
            "cache-control", "no-store");

    private final Loop loop;
    private final Channel socket;
    private final HttpListener.Handler handler;
    private final Allowance.Share arriving;
    private final Allowance.Share leaving;
    private final Line line;
    private Alarm deadline = Alarm.NONE;
    private @Nullable HttpRequest head;
    private ByteString body = ByteString.EMPTY;
    private long activeMillis;
    private boolean isAnswering;

    HttpConnection(
            Loop loop,
            Channel socket,
            HttpListener.Handler handler,
            Allowance.Share arriving,
            Allowance.Share leaving) {
        this.loop = loop;
        this.socket = socket;
        this.handler = handler;
        this.arriving = arriving;
        this.leaving = leaving;
        this.line = new SocketLine(socket, Long.MAX_VALUE);
        closeAfter(PATIENCE_MILLIS);
    }

    /** Since when it has been waiting for a request. Empty while it is answering one. */
    OptionalLong idleSinceMillis() {
        return isAnswering ? OptionalLong.empty() : OptionalLong.of(activeMillis);
    }

    void close() {
        socket.close();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (part instanceof HttpRequest && isAnswering) {
            socket.close();
        } else if (!isAnswering) {
            try {
                read(part);
            } catch (HttpException wrong) {
                isAnswering = true;
                answer(wrong.response(), false);
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        deadline.cancel();
        if (!isAnswering) {
            arriving.hold(0);
        }
    }

    /** A reset or a failed handshake. Browsers cause both all the time. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        socket.close();
    }

    private void read(HttpObject part) {
        if (part.decoderResult().isFailure()) {
            throw new HttpException(
                    400, "That is not HTTP, or its head is too long. This port serves the console and metrics.");
        }
        if (part instanceof HttpRequest next) {
            begin(next);
        }
        if (part instanceof HttpContent content) {
            body = body.concat(ByteString.copyFrom(content.content().nioBuffer()));
        }
        if (part instanceof LastHttpContent) {
            HttpRequest whole = requireNonNull(head);
            Request request = requestOf(whole);
            isAnswering = true;
            deadline.cancel();
            handler.handle(request, response -> loop.execute(() -> answer(response, HttpUtil.isKeepAlive(whole))));
        }
    }

    private void begin(HttpRequest next) {
        long length = HttpUtil.getContentLength(next, 0L);
        if (HttpUtil.isTransferEncodingChunked(next)) {
            throw new HttpException(411, "A body needs a Content-Length. Send it in one piece.");
        }
        if (length > MAX_BODY_BYTES) {
            throw new HttpException(
                    413, "A request may have at most 2 MiB. Use `keelson produce` for a larger record.");
        }
        if (!arriving.hold(length)) {
            throw new HttpException(503, BUSY);
        }
        head = next;
        closeAfter(BODY_MILLIS);
    }

    private Request requestOf(HttpRequest whole) {
        Map<String, String> headers = new TreeMap<>();
        whole.headers()
                .forEach(header -> headers.merge(
                        header.getKey().toLowerCase(Locale.ROOT),
                        header.getValue(),
                        (one, other) -> one + ", " + other));
        try {
            QueryStringDecoder target = new QueryStringDecoder(whole.uri());
            Map<String, String> query = new TreeMap<>();
            target.parameters().forEach((name, values) -> query.put(name, values.get(0)));
            return new Request(whole.method().name(), target.path(), query, headers, body, line);
        } catch (IllegalArgumentException badEscape) {
            throw new HttpException(400, "The address has a % that is no escape. Write it as %25.");
        }
    }

    private void answer(Response given, boolean staysOpen) {
        body = ByteString.EMPTY;
        arriving.hold(0);
        Response response = leaving.hold(given.body().size()) ? given : standInFor(given);
        FullHttpResponse message = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(response.status()),
                Unpooled.wrappedBuffer(
                        response.body().asReadOnlyByteBufferList().toArray(ByteBuffer[]::new)));
        ALWAYS.forEach(message.headers()::set);
        response.headers().forEach(message.headers()::set);
        HttpUtil.setContentLength(message, response.body().size());
        HttpUtil.setKeepAlive(message, staysOpen);
        if (socket.isActive()) {
            closeAfter(PATIENCE_MILLIS);
        }
        socket.writeAndFlush(message).addListener(sent -> {
            leaving.hold(0);
            isAnswering = !staysOpen;
            if (!staysOpen) {
                socket.close();
            }
        });
    }

    /** A change that has been made must not look as if it had failed. */
    private Response standInFor(Response tooLarge) {
        return requireNonNull(head).method().name().equals("POST")
                ? Response.text(tooLarge.status(), "The node has no room for the details.")
                : Response.text(503, BUSY);
    }

    private void closeAfter(long millis) {
        activeMillis = loop.nowMillis();
        deadline.cancel();
        deadline = loop.schedule(millis, socket::close);
    }
}
