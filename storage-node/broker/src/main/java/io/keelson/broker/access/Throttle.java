package io.keelson.broker.access;

import io.keelson.security.Measure;
import io.keelson.security.Quotas;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Holds one connection to its tenant's quotas. The broker charges it for what it does, and the wire starts nothing more
 * until the tenant has paid for that and for all before it, so its connections take turns. Owned by its loop.
 */
public final class Throttle {
    /** So that a change of quota soon frees those who wait. */
    private static final long LONGEST_NAP_MILLIS = 250;

    private final Gate gate;
    private final Optional<String> user;
    private final Map<Measure, Account> accounts = new EnumMap<>(Measure.class);
    private final Set<Runnable> napping = new HashSet<>();
    private Quotas quotas = Quotas.NONE;
    private String clientId = "";

    private static final class Account {
        final Optional<Quotas.Allowance> allowance;
        long dueNanos;

        Account(Optional<Quotas.Allowance> allowance) {
            this.allowance = allowance;
        }
    }

    /** With no user it holds nothing back. */
    Throttle(Gate gate, Optional<String> user) {
        this.gate = gate;
        this.user = user;
    }

    /** A negative amount gives back what was read and not sent. */
    public void charge(Measure measure, long amount) {
        Account account = accountOf(measure);
        if (account.allowance.isPresent()) {
            account.dueNanos = gate.ledger()
                    .charge(account.allowance.get(), amount, gate.loop().nowNanos());
        }
    }

    public int delayMillis(Measure measure) {
        Account account = accountOf(measure);
        return account.allowance.isEmpty() ? 0 : millisUntil(account.dueNanos);
    }

    /** Whether the wire must wait. If so, the task runs when it is worth asking again. */
    public boolean holds(Measure measure, Runnable askAgain) {
        int delayMillis = delayMillis(measure);
        if (delayMillis > 0 && napping.add(askAgain)) {
            nap(delayMillis, () -> {
                napping.remove(askAgain);
                askAgain.run();
            });
        }
        return delayMillis > 0;
    }

    /** Charges for a request that may overlap others, and runs it in its own turn, which may be inside this call. */
    public void inTurn(BooleanSupplier isWanted, Runnable request) {
        charge(Measure.REQUEST_RATE, 1);
        Account account = accountOf(Measure.REQUEST_RATE);
        awaitTurn(account, account.dueNanos, isWanted, request);
    }

    /** As much of a read as one second of the quota pays for, so that the wait after it is short. */
    public int portionOf(int maxBytes) {
        return (int) Math.min(
                maxBytes,
                accountOf(Measure.CONSUMER_BYTE_RATE)
                        .allowance
                        .map(Quotas.Allowance::limit)
                        .orElse(Long.MAX_VALUE));
    }

    void setClientId(String id) {
        if (!id.equals(clientId)) {
            clientId = id;
            accounts.clear();
        }
    }

    private void awaitTurn(Account account, long dueNanos, BooleanSupplier isWanted, Runnable request) {
        if (!isWanted.getAsBoolean()) {
            // Otherwise callers that give up and try again would push every later turn out of reach.
            account.allowance.ifPresent(
                    allowance -> gate.ledger().charge(allowance, -1, gate.loop().nowNanos()));
            return;
        }
        if (account.allowance.isEmpty()
                || millisUntil(dueNanos) == 0
                || !account.allowance.equals(accountOf(Measure.REQUEST_RATE).allowance)) {
            request.run();
        } else {
            nap(millisUntil(dueNanos), () -> awaitTurn(account, dueNanos, isWanted, request));
        }
    }

    private void nap(int delayMillis, Runnable then) {
        long napMillis = Math.min(delayMillis, LONGEST_NAP_MILLIS);
        gate.throttledMillis().inc(napMillis);
        gate.loop().schedule(napMillis, then);
    }

    private int millisUntil(long nanos) {
        return (int)
                Math.max(0, Math.min(Integer.MAX_VALUE, (nanos - gate.loop().nowNanos()) / 1_000_000));
    }

    /** A new one starts behind the tenant's debt, so nothing is gained by connecting again. */
    @SuppressWarnings("ReferenceEquality")
    private Account accountOf(Measure measure) {
        if (quotas != gate.security().quotas()) {
            quotas = gate.security().quotas();
            accounts.clear();
        }
        Account account = accounts.get(measure);
        if (account == null) {
            account = new Account(user.flatMap(name -> quotas.of(name, clientId, measure)));
            accounts.put(measure, account);
            charge(measure, 0);
        }
        return account;
    }
}
