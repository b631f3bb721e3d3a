package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.model.Refusal;
import io.keelson.wire.Closure;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one call unread until it is known whose it is and its turn has come, and then hands it to its session. */
final class Admission<Q, R> extends ForwardingLink<R> implements Link.Listener<Q> {
    private final Link<R> link;
    private final Consumer<Verdict> inquiry;
    private final BiFunction<Broker, Link<R>, Link.Listener<Q>> sessions;

    /** What a link delivers although it is paused. */
    private final Queue<Q> early = new ArrayDeque<>();

    private Link.@Nullable Listener<Q> session;
    private boolean isHeld;
    private boolean isPausedBySession;
    private boolean hasEnded;

    /** Where the inquiry ends, perhaps before it returns. */
    interface Verdict {
        boolean isAwaited();

        void admit(Broker broker);

        void turnAway(Refusal why);
    }

    Admission(Link<R> link, Consumer<Verdict> inquiry, BiFunction<Broker, Link<R>, Link.Listener<Q>> sessions) {
        this.link = link;
        this.inquiry = inquiry;
        this.sessions = sessions;
    }

    Link.Listener<Q> start() {
        inquiry.accept(new Verdict() {
            @Override
            public boolean isAwaited() {
                return !hasEnded;
            }

            @Override
            public void admit(Broker broker) {
                if (!hasEnded) {
                    begin(broker);
                }
            }

            @Override
            public void turnAway(Refusal why) {
                refuse(why);
            }
        });
        if (session == null) {
            isHeld = true;
            link.pause();
        }
        return session == null ? this : session;
    }

    @Override
    public void onMessage(Q message) {
        if (session == null) {
            early.add(message);
        } else {
            session.onMessage(message);
        }
    }

    @Override
    public void onReady() {
        if (session != null) {
            session.onReady();
        }
    }

    @Override
    public void onClosed(Closure closure) {
        hasEnded = true;
        if (session != null) {
            session.onClosed(closure);
        }
    }

    @Override
    public void pause() {
        isPausedBySession = true;
        link.pause();
    }

    @Override
    public void resume() {
        isPausedBySession = false;
        link.resume();
    }

    @Override
    public void close() {
        hasEnded = true;
        link.close();
    }

    @Override
    public void abort(String reason) {
        hasEnded = true;
        link.abort(reason);
    }

    @Override
    public void refuse(Refusal why) {
        hasEnded = true;
        link.refuse(why);
    }

    @Override
    protected Link<R> delegate() {
        return link;
    }

    private void begin(Broker broker) {
        session = sessions.apply(broker, isHeld ? this : link);
        if (isHeld && !isPausedBySession) {
            link.resume();
        }
        while (!hasEnded && !early.isEmpty()) {
            session.onMessage(early.remove());
        }
    }
}
