package io.keelson.wire;

import io.keelson.model.Refusal;

/** Passes every call on to another link. A subclass overrides those that it watches or changes. */
public abstract class ForwardingLink<T> implements Link<T> {
    protected abstract Link<T> delegate();

    @Override
    public void send(T message) {
        delegate().send(message);
    }

    @Override
    public boolean isReady() {
        return delegate().isReady();
    }

    @Override
    public void pause() {
        delegate().pause();
    }

    @Override
    public void resume() {
        delegate().resume();
    }

    @Override
    public void close() {
        delegate().close();
    }

    @Override
    public void abort(String reason) {
        delegate().abort(reason);
    }

    @Override
    public void refuse(Refusal why) {
        delegate().refuse(why);
    }

    @Override
    public CallOrigin origin() {
        return delegate().origin();
    }
}
