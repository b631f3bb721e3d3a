package io.keelson.client.session;

import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.UserText;
import io.keelson.wire.Closure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses at which to look for the cluster, and how each has failed since a node last answered. */
final class Contacts {
    private static final long GIVE_UP_REFUSED_MILLIS = 2000;
    private static final long GIVE_UP_MILLIS = 6000;

    private final Loop loop;
    private final List<Address> bootstrap;
    private final ClusterView view;
    private final WatchfulDialer dialer;
    private final long startMillis;
    private final Map<Address, Closure> failures = new LinkedHashMap<>();
    private boolean metStranger;
    private boolean everAnswered;
    private int turn;

    Contacts(Loop loop, List<Address> bootstrap, ClusterView view, WatchfulDialer dialer, RandomGenerator random) {
        this.loop = loop;
        this.bootstrap = bootstrap;
        this.view = view;
        this.dialer = dialer;
        this.startMillis = loop.nowMillis();
        this.turn = random.nextInt(1 << 20);
    }

    /** The next address in turn but the one given, passing over those that failed lately while there are others. */
    Optional<Address> next(@Nullable Address except) {
        List<Address> others = all().filter(address -> !address.equals(except)).toList();
        for (int tried = 0; tried < others.size(); tried++) {
            Address address = others.get(Math.floorMod(turn++, others.size()));
            if (!failures.containsKey(address) && dialer.failureAt(address).isEmpty()) {
                return Optional.of(address);
            }
        }
        return others.isEmpty() ? Optional.empty() : Optional.of(others.get(Math.floorMod(turn++, others.size())));
    }

    /** A node has sent something, though perhaps nothing of use yet. */
    void answered() {
        everAnswered = true;
    }

    boolean hasEverAnswered() {
        return everAnswered;
    }

    void succeeded() {
        failures.clear();
        metStranger = false;
    }

    /** Returns whether the address had failed before. */
    boolean failed(Address address, Closure closure) {
        return failures.put(address, closure) != null;
    }

    void metStranger() {
        metStranger = true;
    }

    /**
     * Whether the addresses or the credentials are probably wrong, or the cluster was never started, so that to wait is
     * no use.
     */
    boolean isHopeless() {

        boolean allRefused = failures.values().stream()
                .allMatch(
                        closure -> closure.kind() == Closure.Kind.REFUSED || closure.kind() == Closure.Kind.UNTRUSTED);
        long patienceMillis = allRefused ? GIVE_UP_REFUSED_MILLIS : GIVE_UP_MILLIS;
        return !everAnswered
                && haveAllFailed()
                && (denial().isPresent() || loop.nowMillis() - startMillis >= patienceMillis);
    }

    boolean haveAllFailed() {
        return all().allMatch(failures::containsKey);
    }

    Trouble trouble() {
        if (denial().isPresent()) {
            return new Trouble(
                    Reason.LOGIN_FAILED, "Cannot log in. " + denial().get().description());
        }
        String tried = all().map(address -> {
                    Closure failure = failures.get(address);
                    return address + " (" + (failure == null ? "no answer yet" : UserText.escape(failure.description()))
                            + ")";
                })
                .collect(Collectors.joining(", "));
        if (metStranger) {
            return new Trouble(
                    Reason.WRONG_CLUSTER,
                    "Cannot reach cluster %s at %s. If it was replaced on purpose, start a new client."
                            .formatted(UserText.escape(view.clusterId()), tried));
        }
        if (!failures.isEmpty()
                && failures.values().stream().allMatch(closure -> closure.kind() == Closure.Kind.UNTRUSTED)) {
            return new Trouble(Reason.TLS_FAILED, "Cannot connect to %s.".formatted(tried));
        }
        return new Trouble(
                Reason.UNREACHABLE,
                ("Cannot reach the cluster at %s. Check that it is running, and that the bootstrap"
                                + " addresses are those of its client listeners.")
                        .formatted(tried));
    }

    private Optional<Closure> denial() {
        return failures.values().stream()
                .filter(closure -> closure.kind() == Closure.Kind.DENIED)
                .findFirst();
    }

    private Stream<Address> all() {
        return Stream.concat(bootstrap.stream(), view.addresses().stream()).distinct();
    }
}
