package io.keelson.state;

import static io.keelson.model.Invariant.check;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The stores of one partition number on this instance.
 *
 * <p>Invariant: it runs only while the instance has that partition of every input, and only after its copies have
 * reached ends that their changelogs had since. An earlier owner sent its offsets after its changelog records were
 * written, and the group has taken none from it since, so all that it can still commit lies before those ends.
 */
final class Task {
    private static final String UNLOGGED = ".unlogged";

    private enum Stage {
        FOLLOWING,
        RESTORING,
        RUNNING
    }

    private final List<TopicPartition> inputs;
    private final Follower follower;
    private final Map<String, CachedStore<?, ?>> stores = new LinkedHashMap<>();
    private final List<Restoration> restorations = new ArrayList<>();
    private Stage stage = Stage.FOLLOWING;

    private boolean isInUse;

    Task(int number, ProcessorOptions options, @Nullable StateFolder folder, Follower follower) {
        this.inputs = options.inputs().stream()
                .map(topic -> new TopicPartition(topic, number))
                .toList();
        this.follower = follower;
        try {
            for (Store<?, ?> definition : options.stores()) {
                Copy copy = new Copy(copyName(definition, number), definition.isOnDisk() ? folder : null);
                TopicPartition changelog = new TopicPartition(definition.changelogOf(options.application()), number);
                CachedStore<?, ?> store = new CachedStore<>(definition, changelog, copy, () -> isInUse);
                stores.put(definition.name(), store);
                if (definition.isLogged()) {
                    restorations.add(new Restoration(store, follower, options.listener()));
                }
            }
            requireUnloggedIntact();
            restorations.forEach(Restoration::follow);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** What a changelog lacks must never pass for a copy of it, so the two kinds have different folders. */
    static String copyName(Store<?, ?> store, int number) {
        return store.name() + "-" + number + (store.isLogged() ? "" : UNLOGGED);
    }

    List<TopicPartition> inputs() {
        return inputs;
    }

    boolean isOwned() {
        return stage != Stage.FOLLOWING;
    }

    boolean isRunning() {
        return stage == Stage.RUNNING;
    }

    /** The instance has just got the partitions, or has found that it must read a store again. */
    void restore() {
        release();
        stage = Stage.RESTORING;
        restorations.forEach(Restoration::forgetEnd);
    }

    /** The instance no longer has the partitions, and its copies follow their changelogs. */
    void release() {
        if (isRunning()) {
            restorations.forEach(Restoration::countFromHere);
        }
        stage = Stage.FOLLOWING;
        restorations.forEach(Restoration::follow);
    }

    void reportAsStandby() {
        if (stage == Stage.FOLLOWING) {
            restorations.forEach(Restoration::reportAsStandby);
        }
    }

    /** Goes on with a restore, and returns whether it has just begun to run. */
    boolean advance() {
        if (stage != Stage.RESTORING) {
            return false;
        }

        if (restorations.stream().map(Restoration::advance).toList().contains(false)) {
            return false;
        }
        follower.unfollow(changelogs());
        stage = Stage.RUNNING;
        return true;
    }

    /** How many offsets its copies are behind in all, if that is known. */
    OptionalLong lag() {
        List<OptionalLong> lags = isRunning()
                ? List.of()
                : changelogs().stream().map(follower::lag).toList();
        return lags.contains(OptionalLong.empty())
                ? OptionalLong.empty()
                : OptionalLong.of(
                        lags.stream().mapToLong(OptionalLong::getAsLong).sum());
    }

    /** Runs the application's code, which may use the stores until it returns. */
    void lendStores(Runnable use) {
        check(isRunning(), "only a task that runs gets records", inputs);
        isInUse = true;
        try {
            use.run();
        } finally {
            isInUse = false;
        }
    }

    @SuppressWarnings("unchecked")
    <K, V> KeyValueStore<K, V> store(Store<K, V> definition) {
        CachedStore<?, ?> store = stores.get(definition.name());
        if (store == null || !store.keys.equals(definition.keys()) || !store.values.equals(definition.values())) {
            throw new IllegalArgumentException(
                    "The processor has no store %s with those codecs. Give the same Store to its builder."
                            .formatted(definition.name()));
        }
        return (KeyValueStore<K, V>) store;
    }

    Collection<CachedStore<?, ?>> stores() {
        return stores.values();
    }

    long cachedBytes() {
        return stores().stream().mapToLong(CachedStore::cachedBytes).sum();
    }

    /** @throws KeelsonException if it is a store that no changelog can bring back */
    boolean isDamaged() {
        requireUnloggedIntact();
        return stores().stream().anyMatch(store -> store.copy.damage().isPresent());
    }

    boolean mustRestore() {
        return isDamaged() || stores().stream().anyMatch(CachedStore::hasNewLeader);
    }

    /** Closes it, and deletes what the changelogs hold too. */
    void discard() {
        follower.unfollow(changelogs());
        stores().stream().filter(store -> store.definition().isLogged()).forEach(store -> store.copy.discard());
        close();
    }

    void close() {
        stores().forEach(store -> store.copy.close());
    }

    private List<TopicPartition> changelogs() {
        return restorations.stream().map(Restoration::changelog).toList();
    }

    private void requireUnloggedIntact() {
        for (CachedStore<?, ?> store : stores()) {
            store.copy.damage().filter(found -> !store.definition().isLogged()).ifPresent(found -> {
                throw new KeelsonException(
                        Reason.LOCAL_FILES,
                        found.getMessage()
                                + " The store has no changelog, so they are kept. Delete that folder to"
                                + " start it empty.");
            });
        }
    }
}
