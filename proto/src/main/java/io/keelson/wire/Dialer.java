package io.keelson.wire;

import io.keelson.model.Address;

/** Opens links for one loop. It never notices silence by itself: the protocols on top have their own heartbeats. */
public interface Dialer {
    /** Starts to connect, at once and afresh. Messages may be sent before the link is ready. */
    <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener);
}
