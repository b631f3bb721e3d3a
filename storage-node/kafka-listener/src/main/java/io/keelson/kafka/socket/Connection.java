package io.keelson.kafka.socket;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.broker.Broker;
import io.keelson.broker.MemoryBudget;
import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Client;
import io.keelson.kafka.protocol.SignIn;
import io.keelson.kafka.protocol.Unsent;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.security.Measure;
import io.keelson.wire.Line;
import io.keelson.wire.grpc.SocketLine;
import io.keelson.wire.tls.Handshakes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One Kafka client's socket. It starts each request when its turn and the node's memory allow, and reads no further
 * than the first that has to wait. Owned by the data loop that reads the socket.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Client {

    private static final long LOGIN_MILLIS = 30_000;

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
    private final Line line;
    private final SignIn signIn;
    private final long openedMillis;
    private String clientId = "";
    private long keptBytes;
    private long activeMillis;
    private boolean awaitsProduceMemory;
    private boolean awaitsVerdict;
    private boolean hasLeft;
    private boolean isClosed;

    Connection(Switchboard switchboard, Channel socket) {
        this.switchboard = switchboard;
        this.socket = socket;
        this.loop = switchboard.station.loop();
        this.produceMemory = switchboard.station.produceMemory();
        this.inbox = new Inbox(switchboard.maxFrameBytes);
        this.outbox = new Outbox(socket, switchboard.station);
        this.proceed = new Deferred(loop, this::proceed);
        this.line = new SocketLine(socket, switchboard.strangerBytes) {
            @Override
            public void cut(String cause) {
                hangUp(cause);
            }
        };
        this.signIn = new SignIn(switchboard.station, line, this);
        this.openedMillis = loop.nowMillis();
        this.activeMillis = openedMillis;
    }

    @Override
    public Broker broker() {
        return signIn.broker().orElseThrow();
    }

    @Override
    public SignIn signIn() {
        return signIn;
    }

    @Override
    public String host() {
        return line.host();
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
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (isClosed) {
            bytes.release();
        } else {
            switchboard.arrivals.onReceived(this, bytes.readableBytes());
            inbox.add(context.alloc(), bytes);
            proceed();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        wake();
    }

    /**
     * A producer that wants no answers may leave as soon as it has sent, so the writes that have arrived are still
     * made.
     */
    @Override
    public void channelInactive(ChannelHandlerContext context) {
        hasLeft = true;
        forgetKept();
        proceed();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Optional<String> distrust = Handshakes.explain(cause);
        if (distrust.isPresent()) {
            hangUp("The handshake failed: " + distrust.get() + ".");
        } else if (cause instanceof IOException || cause.getCause() instanceof IOException) {
            socket.close();
        } else {
            fail(cause);
        }
    }

    void wake() {
        proceed.request();
    }

    long waitingBytes() {
        return pipeline.waitingBytes();
    }

    /** Closes the connection if it is idle, or keeps memory from others. */
    void inspect() {
        if (outbox.isHoarding()) {
            hangUp("It stopped reading while others waited for memory.");
        } else if (!awaitsProduceMemory && switchboard.arrivals.isHoarding(this)) {
            hangUp("Its large request did not move while others waited for memory.");
        } else if (switchboard.strangerBytes < Long.MAX_VALUE
                && signIn.broker().isEmpty()
                && line.subject().isEmpty()
                && loop.nowMillis() - openedMillis > LOGIN_MILLIS) {
            hangUp("It did not log in.");
        } else if (pipeline.isEmpty() && loop.nowMillis() - activeMillis > switchboard.maxIdleMillis) {
            close();
        }
    }

    /** The translations change no state but the connection's own, so a fault in them here need not halt the node. */
    private void proceed() {
        try {
            sendAnswered();
            if (signIn.hasFailed() && pipeline.isEmpty()) {
                close();
            } else if (signIn.takesBareTokens()) {
                takeToken();
                return;
            }
            startArrived();
            if (!isClosed && !signIn.takesBareTokens()) {
                regulate();
            }
        } catch (RuntimeException fault) {
            fail(fault);
        }
    }

    private void sendAnswered() {
        while (!isClosed && pipeline.isAnswered()) {
            Pipeline.Turn turn = pipeline.take();
            activeMillis = loop.nowMillis();
            if (!hasLeft && !(turn.reply instanceof Unsent)) {
                outbox.send(FrameWriter.encode(socket.alloc(), turn.header, requireNonNull(turn.reply)));
            }
        }
    }

    private void startArrived() {
        awaitsProduceMemory = false;
        while (!isClosed && !signIn.takesBareTokens() && inbox.hasFrame()) {
            boolean isProduce = inbox.nextApiKey() == Api.PRODUCE;
            if (hasLeft && !isProduce) {
                inbox.takeFrame();
            } else if ((hasLeft || socket.isWritable())
                    && pipeline.admits(isProduce)
                    && isInTurn(inbox.nextApiKey())
                    && (!isProduce || hasRoomToProduce())) {
                start(Request.decode(inbox.takeFrame(), switchboard.apis));
            } else {
                return;
            }
        }
    }

    private void takeToken() {
        if (hasLeft) {
            close();
        } else if (!awaitsVerdict) {
            inbox.takeToken().ifPresent(token -> {
                awaitsVerdict = true;
                signIn.answer(token, answer -> answer.handle(this::sendToken, why -> hangUp(why.message())));
            });
        }
        socket.config().setAutoRead(!awaitsVerdict);
    }

    private void sendToken(byte[] token) {
        awaitsVerdict = false;
        outbox.send(socket.alloc().ioBuffer().writeInt(token.length).writeBytes(token));
        wake();
    }

    /** Nothing of a stranger's request is decoded but what it logs in with. */
    private boolean isInTurn(int apiKey) {
        if (SignIn.precedesLogin(apiKey)) {
            line.subject().ifPresent(any -> line.trust());
            return !isHeldBy(Measure.REQUEST_RATE);
        }
        signIn.admit().access().setClientId(clientId);
        return !isHeldBy(Measure.REQUEST_RATE)
                && !(apiKey == Api.PRODUCE && isHeldBy(Measure.PRODUCER_BYTE_RATE))
                && !(apiKey == Api.FETCH && isHeldBy(Measure.CONSUMER_BYTE_RATE));
    }

    private boolean isHeldBy(Measure quota) {
        return signIn.broker()
                .filter(broker -> broker.throttle().holds(quota, onRoom))
                .isPresent();
    }

    /** One producer gets half of the budget at most, so that its stuck partition does not stop all the others. */
    private boolean hasRoomToProduce() {
        if (!produceMemory.hasRoom()) {
            produceMemory.await(onRoom);
        }
        awaitsProduceMemory = !produceMemory.hasRoom() || pipeline.weightBytes() >= produceMemory.limitBytes() / 2;
        return !awaitsProduceMemory;
    }

    private void start(Request request) {
        clientId = request.header().clientId();
        signIn.broker().ifPresent(broker -> {
            broker.access().setClientId(clientId);
            broker.throttle().charge(Measure.REQUEST_RATE, 1);
        });
        long heldBytes = request.isProduce() ? 0 : request.weightBytes();
        switchboard.hold(heldBytes);
        Pipeline.Turn turn = pipeline.add(request);
        request.work().accept(new Caller(this, request.header().version(), clientId), reply -> {
            check(turn.reply == null, "a request has one reply", this);
            turn.reply = reply;
            switchboard.letGo(heldBytes);
            wake();
        });
    }

    private void regulate() {
        inbox.shrink();
        switchboard.arrivals.update(this, inbox.heldBytes());
        if (!hasLeft) {
            socket.config()
                    .setAutoRead(!inbox.hasFrame()
                            && (!inbox.awaitsLargeFrame()
                                    || (!isHeldBy(Measure.PRODUCER_BYTE_RATE)
                                            && !isHeldBy(Measure.REQUEST_RATE)
                                            && switchboard.arrivals.mayGrow(this))));
        } else if (inbox.isEmpty()) {
            close();
        } else if (!inbox.hasFrame()) {
            hangUp("It left in the middle of a request.");
        }
    }

    private void fail(Throwable cause) {
        if (cause instanceof BadRequestException || cause instanceof RefusedException) {
            hangUp(String.valueOf(cause.getMessage()));
        } else {
            switchboard.reportFault(toString(), cause);
            close();
        }
    }

    private void forgetKept() {
        List<Kept> all = List.copyOf(kept.values());
        kept.clear();
        all.forEach(Kept::close);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void close() {
        if (!isClosed) {
            isClosed = true;
            inbox.clear();
            produceMemory.stopWaiting(onRoom);
            forgetKept();
            switchboard.letGo(keptBytes);
            keptBytes = 0;
            switchboard.onClosed(this);
            socket.flush().close();
        }
    }

    @Override
    public String toString() {
        return clientId.isEmpty() ? host() : UserText.quote(clientId) + " at " + host();
    }
}
