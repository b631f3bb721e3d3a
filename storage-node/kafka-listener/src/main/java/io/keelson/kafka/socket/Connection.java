package io.keelson.kafka.socket;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.broker.MemoryBudget;
import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Client;
import io.keelson.kafka.protocol.Unsent;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.UserText;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One Kafka client's socket. It starts each request when its turn and the node's memory allow, and reads no further
 * than the first that has to wait. Owned by the data loop that reads the socket.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Client {

    private static final long LONGEST_STALL_MILLIS = 2000;

    private final Switchboard switchboard;
    private final Channel socket;
    private final Loop loop;
    private final MemoryBudget produceMemory;
    private final Inbox inbox;
    private final Outbox outbox;
    private final Pipeline pipeline = new Pipeline();
    private final Deferred proceed;
    private final Runnable onRoom = this::proceed;
    private final Map<Class<?>, Kept> kept = new LinkedHashMap<>();
    private final String host;
    private String clientId = "";
    private long keptBytes;
    private long activeMillis;
    private boolean awaitsProduceMemory;
    private boolean isClosed;

    Connection(Switchboard switchboard, Channel socket) {
        this.switchboard = switchboard;
        this.socket = socket;
        this.loop = switchboard.broker.loop();
        this.produceMemory = switchboard.broker.produceMemory();
        this.inbox = new Inbox(switchboard.maxFrameBytes);
        this.outbox = new Outbox(socket, switchboard.broker);
        this.proceed = new Deferred(loop, this::proceed);
        this.host = socket.remoteAddress() instanceof InetSocketAddress remote
                ? remote.getAddress().getHostAddress()
                : "unknown";
        this.activeMillis = loop.nowMillis();
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public <T extends Kept> T kept(Class<T> type, Supplier<T> first) {
        return type.cast(kept.computeIfAbsent(type, any -> first.get()));
    }

    @Override
    public boolean mayKeep(long bytes) {
        switchboard.letGo(keptBytes);
        keptBytes = !isClosed && switchboard.keep(bytes) ? bytes : 0;
        return keptBytes == bytes;
    }

    @Override
    public void hangUp(String cause) {
        if (!isClosed) {
            switchboard.reportHangUp(toString(), cause);
            close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (isClosed) {
            ((ByteBuf) bytes).release();
        } else {
            inbox.add(context.alloc(), (ByteBuf) bytes);
            proceed();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        wake();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!isClosed && !inbox.isEmpty() && !inbox.hasFrame()) {
            hangUp("It left in the middle of a request.");
        }
        close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof BadRequestException) {
            hangUp(String.valueOf(cause.getMessage()));
        } else if (!(cause instanceof IOException)) {
            switchboard.reportFault(toString(), cause);
        }
        close();
    }

    void wake() {
        proceed.request();
    }

    /** Closes the connection if it is idle, or keeps memory from others. */
    void inspect() {
        if (outbox.isHoarding(LONGEST_STALL_MILLIS)) {
            hangUp("It stopped reading while others waited for memory.");
        } else if (!awaitsProduceMemory && switchboard.arrivals.isHoarding(this, LONGEST_STALL_MILLIS)) {
            hangUp("Its large request did not move while others waited for memory.");
        } else if (pipeline.isEmpty() && loop.nowMillis() - activeMillis > switchboard.maxIdleMillis) {
            close();
        }
    }

    /** The translations change no state but the connection's own, so a fault in them here need not halt the node. */
    private void proceed() {
        try {
            sendAnswered();
            while (!isClosed && inbox.hasFrame() && mayStart(inbox.nextApiKey() == Api.PRODUCE)) {
                start(Request.decode(inbox.takeFrame(), switchboard.apis));
            }
            if (!isClosed) {
                inbox.shrink();
                switchboard.arrivals.update(this, inbox.heldBytes());
                socket.config()
                        .setAutoRead(
                                !inbox.hasFrame() && (!inbox.awaitsLargeFrame() || switchboard.arrivals.mayGrow(this)));
            }
        } catch (RuntimeException fault) {
            socket.pipeline().fireExceptionCaught(fault);
        }
    }

    /** One producer gets half of the budget at most, so that its stuck partition does not stop all the others. */
    private boolean mayStart(boolean isProduce) {
        awaitsProduceMemory = isProduce && socket.isWritable() && pipeline.admits(true);
        if (!awaitsProduceMemory) {
            return socket.isWritable() && pipeline.admits(isProduce);
        }
        if (!produceMemory.hasRoom()) {
            produceMemory.await(onRoom);
        } else if (pipeline.weightBytes() < produceMemory.limitBytes() / 2) {
            awaitsProduceMemory = false;
        }
        return !awaitsProduceMemory;
    }

    private void start(Request request) {
        clientId = request.header().clientId();
        long heldBytes = request.isProduce() ? 0 : request.weightBytes();
        switchboard.hold(heldBytes);
        Pipeline.Turn turn = pipeline.add(request);
        request.work()
                .accept(new Caller(switchboard.broker, this, request.header().version(), clientId), reply -> {
                    check(turn.reply == null, "a request has one reply", this);
                    turn.reply = reply;
                    switchboard.letGo(heldBytes);
                    wake();
                });
    }

    private void sendAnswered() {
        for (Optional<Pipeline.Turn> turn; !isClosed && (turn = pipeline.takeAnswered()).isPresent(); ) {
            activeMillis = loop.nowMillis();
            ApiMessage reply = requireNonNull(turn.get().reply);
            if (!(reply instanceof Unsent)) {
                outbox.send(FrameWriter.encode(socket.alloc(), turn.get().header, reply));
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void close() {
        if (!isClosed) {
            isClosed = true;
            inbox.clear();
            produceMemory.stopWaiting(onRoom);
            kept.values().forEach(Kept::close);
            switchboard.letGo(keptBytes);
            keptBytes = 0;
            switchboard.onClosed(this);
            socket.flush().close();
        }
    }

    @Override
    public String toString() {
        return clientId.isEmpty() ? host : UserText.quote(clientId) + " at " + host;
    }
}
