package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.TopicPartition;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One partition of one store. Its updates wait on the heap, the last for each key, until their transaction has
 * committed, so the copy holds only what the changelog does.
 */
final class CachedStore<K, V> extends TypedView<K, V> implements KeyValueStore<K, V> {
    private final Store<K, V> definition;
    private final TopicPartition changelog;
    private final BooleanSupplier isInUse;
    private long cachedBytes;
    private boolean hasNewLeader;
    private @Nullable CompletableFuture<Receipt> lastSend;
    private Map<Integer, Checkpoint> reached = Map.of();

    CachedStore(Store<K, V> definition, TopicPartition changelog, Copy copy, BooleanSupplier isInUse) {
        super(copy, changelog.topic(), definition.keys(), definition.values());
        this.definition = definition;
        this.changelog = changelog;
        this.isInUse = isInUse;
    }

    @Override
    public void put(K key, V value) {
        change(new Entry(
                encode(key), values.encode(topic, requireNonNull(value, "A value cannot be null. Call delete."))));
    }

    @Override
    public void delete(K key) {
        change(new Entry(encode(key), null));
    }

    @Override
    void requireUsable() {
        if (!isInUse.getAsBoolean()) {
            throw new IllegalStateException(
                    "This store belongs to another record's partition, or is used outside the processor's function."
                            + " Get it from the context for each record.");
        }
    }

    Store<K, V> definition() {
        return definition;
    }

    TopicPartition changelog() {
        return changelog;
    }

    long cachedBytes() {
        return cachedBytes;
    }

    /** A send that fails prevents the commit, so only the last one's receipt is needed. */
    void sendChanges(Producer<byte[], byte[]> producer) {
        if (definition.isLogged()) {
            for (Entry change : changes.values()) {
                lastSend = producer.send(
                        ProducerRecord.of(topic, change.key(), change.value()).withPartition(changelog.partition()));
            }
        }
    }

    /** Call it once the sends have ended. */
    void confirmSends() {
        if (lastSend == null) {
            return;
        }
        Receipt receipt = Outcomes.of(lastSend);
        Checkpoint former = requireNonNull(copy.checkpoints().get(changelog.partition()));
        if (!receipt.topicId().equals(former.topicId())) {
            throw new KeelsonException(
                    Reason.TOPIC_DELETED,
                    ("The changelog %s was deleted while in use. Start the processor again to go on with"
                                    + " what it holds now.")
                            .formatted(topic));
        }
        OptionalInt formerEpoch = former.position().leaderEpoch();
        hasNewLeader = formerEpoch.isPresent() && !formerEpoch.equals(receipt.leaderEpoch());
        // With no offset the checkpoint stays behind, and a restore writes the same values again.
        reached = receipt.nextPosition()
                .map(next -> Map.of(changelog.partition(), new Checkpoint(next, true)))
                .orElse(Map.of());
    }

    /** Whether the changelog has had an election since the checkpoint. Only a read can show that it was a clean one. */
    boolean hasNewLeader() {
        return hasNewLeader;
    }

    void onEnded(boolean isCommitted) {
        if (isCommitted && !changes.isEmpty()) {
            copy.write(changes.values(), reached, false);
        }
        changes.clear();
        cachedBytes = 0;
        lastSend = null;
        hasNewLeader = false;
        reached = Map.of();
    }

    private void change(Entry change) {
        requireUsable();
        Entry former = changes.put(change.key(), change);
        cachedBytes += change.sizeBytes() - (former == null ? 0 : former.sizeBytes());
    }
}
