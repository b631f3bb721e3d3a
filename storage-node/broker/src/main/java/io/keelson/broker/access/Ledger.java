package io.keelson.broker.access;

import io.keelson.security.Quotas;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What each client address, user and tenant is using of a node, over all its loops. Thread-safe. */
public final class Ledger {
    /** After a rest, a tenant may use this much of its rate at once. */
    static final long BURST_NANOS = 1_000_000_000;

    private static final int MAX_LOGIN_STEPS = 1024;
    private static final int MAX_LOGIN_STEPS_PER_HOST = 128;
    private static final int LEAST_SWEEP_SIZE = 1024;
    private static final int MAX_ACCOUNTS = 100_000;
    private static final double LONGEST_DEBT_NANOS = 1e15;

    private final Map<String, Integer> connections = new HashMap<>();

    /** When all that has been charged to each will have been paid for. The least recently used come first. */
    private final Map<Quotas.Allowance, Long> paidAtNanos = new LinkedHashMap<>(16, 0.75f, true);

    private int sweepSize = LEAST_SWEEP_SIZE;
    private int loginSteps;

    /** Counts one more connection for a host or a principal, unless that would pass the limit. */
    synchronized boolean connect(String owner, long limit) {
        boolean fits = connections.getOrDefault(owner, 0) < limit;
        if (fits) {
            connections.merge(owner, 1, Integer::sum);
        }
        return fits;
    }

    synchronized void disconnect(String owner) {
        connections.computeIfPresent(owner, (any, count) -> count > 1 ? count - 1 : null);
    }

    /** A step goes on when its caller has left, so no limit on calls or connections bounds them. */
    synchronized boolean beginLoginStep(String host) {
        boolean fits = loginSteps < MAX_LOGIN_STEPS && connect("logins from " + host, MAX_LOGIN_STEPS_PER_HOST);
        loginSteps += fits ? 1 : 0;
        return fits;
    }

    synchronized void endLoginStep(String host) {
        loginSteps--;
        disconnect("logins from " + host);
    }

    /** Returns when this and all before it will have been paid for. A negative amount is a refund. */
    synchronized long charge(Quotas.Allowance allowance, long amount, long nowNanos) {
        long restedNanos = nowNanos - BURST_NANOS;
        long costNanos = (long) Math.min(LONGEST_DEBT_NANOS, 1e9 * amount / allowance.limit());
        long paidNanos = Math.max(restedNanos, paidAtNanos.getOrDefault(allowance, restedNanos)) + costNanos;
        paidAtNanos.put(allowance, Math.min(paidNanos, nowNanos + (long) LONGEST_DEBT_NANOS));
        if (paidAtNanos.size() > sweepSize) {
            paidAtNanos.values().removeIf(nanos -> nanos <= restedNanos);
            paidAtNanos.keySet().stream()
                    .limit(Math.max(0, paidAtNanos.size() - MAX_ACCOUNTS / 2))
                    .toList()
                    .forEach(paidAtNanos::remove);
            sweepSize = Math.max(LEAST_SWEEP_SIZE, 2 * paidAtNanos.size());
        }
        return paidNanos;
    }
}
