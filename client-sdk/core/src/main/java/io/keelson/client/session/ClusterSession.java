package io.keelson.client.session;

import io.keelson.client.KeelsonException;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.TopicName;
import io.keelson.wire.Dialer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One client's standing with the cluster: its metadata, its links and its account of what is wrong. The producer's, the
 * consumer's and the admin client's cores are each built on one. Make it, use it and close it on its loop.
 */
public final class ClusterSession {
    /** A timeout that never passes. */
    public static final long FOREVER_MILLIS = Integer.MAX_VALUE;

    private static final long TICK_MILLIS = 50;
    private static final long HOLD_UP_MILLIS = 1000;
    private static final long NEW_TROUBLE_MILLIS = 2000;
    private static final long SAME_TROUBLE_MILLIS = 10_000;

    private final Loop loop;
    private final RandomGenerator random;
    private final SessionOptions options;
    private final TroubleListener troubleListener;
    private final WatchfulDialer dialer;
    private final ClusterView view = new ClusterView();
    private final Contacts contacts;
    private final Diagnosis diagnosis;
    private final MetadataWatch watch;
    private final TopicLookups lookups;
    private final List<Runnable> metadataListeners = new ArrayList<>();
    private final Set<Runnable> observers = new LinkedHashSet<>();
    private final Alarm ticks;

    private @Nullable Trouble lastTrouble;
    private long lastTroubleMillis = -SAME_TROUBLE_MILLIS;

    /** Starts to look for the cluster. The listener is called on the loop. */
    public ClusterSession(
            Loop loop, Dialer dialer, RandomGenerator random, SessionOptions options, TroubleListener troubleListener) {
        this.loop = loop;
        this.random = random;
        this.options = options;
        this.troubleListener = troubleListener;
        this.dialer = new WatchfulDialer(loop, dialer);
        this.contacts = new Contacts(loop, options.bootstrap(), view, this.dialer, random);
        this.diagnosis = new Diagnosis(view, contacts, this.dialer);
        this.lookups = new TopicLookups(this);
        this.watch = new MetadataWatch(loop, this.dialer, view, contacts, this::backoff, this::onWatchChanged);
        this.ticks = loop.repeat(TICK_MILLIS, this::review);
    }

    public Loop loop() {
        return loop;
    }

    public RandomGenerator random() {
        return random;
    }

    public SessionOptions options() {
        return options;
    }

    /** Its streams end by themselves when they go silent. */
    public Dialer dialer() {
        return dialer;
    }

    public ClusterView view() {
        return view;
    }

    public boolean hasEverAnswered() {
        return contacts.hasEverAnswered();
    }

    public Diagnosis diagnosis() {
        return diagnosis;
    }

    public Backoff backoff(Runnable retry) {
        return new Backoff(loop, random, options.maxBackoffMillis(), retry);
    }

    /** Runs the listener whenever the view may have changed. */
    public void onMetadata(Runnable listener) {
        metadataListeners.add(listener);
    }

    /** Runs the observer twenty times a second, and whenever the watch has news. */
    public void observe(Runnable observer) {
        observers.add(observer);
    }

    public void stopObserving(Runnable observer) {
        observers.remove(observer);
    }

    /**
     * Waits until the view has the topic with that partition, and keeps it current from then on. The reply may come
     * before this returns. Cancelling the result drops the reply.
     */
    public Alarm lookUp(
            String topic, int partition, boolean createIfMissing, long timeoutMillis, Reply<TopicView> reply) {
        Optional<Trouble> badName = TopicName.problemWith(topic).map(Diagnosis::of);
        if (badName.isPresent()) {
            reply.fail(
                    new KeelsonException(badName.get().reason(), badName.get().message()));
            return Alarm.NONE;
        }
        watch.watch(topic, createIfMissing);
        return lookups.start(topic, partition, timeoutMillis, reply);
    }

    /** Says that something has been waiting since then. If that is long, the listener hears the explanation. */
    public void heldUpSince(long sinceMillis, Supplier<Trouble> explanation) {
        // A cluster that has never answered gets an error soon enough, which would only repeat the warning.
        boolean isLong = loop.nowMillis() - sinceMillis >= HOLD_UP_MILLIS && contacts.hasEverAnswered();
        if (isLong && loop.nowMillis() - lastTroubleMillis >= NEW_TROUBLE_MILLIS) {
            warn(explanation.get());
        }
    }

    /** Tells the listener, unless it has heard enough lately. */
    public void warn(Trouble trouble) {
        long quietMillis = trouble.equals(lastTrouble) ? SAME_TROUBLE_MILLIS : NEW_TROUBLE_MILLIS;
        if (loop.nowMillis() - lastTroubleMillis >= quietMillis) {
            lastTrouble = trouble;
            lastTroubleMillis = loop.nowMillis();
            troubleListener.onTrouble(trouble);
        }
    }

    /** Tells the listener that records may have been lost after their receipts. */
    public void reportLoss(Trouble loss) {
        troubleListener.onLoss(loss);
    }

    /** Ends every link. Close the cores first. */
    public void close() {
        ticks.cancel();
        watch.close();
        dialer.close();
    }

    /** A deletion takes a topic out of the watch, even if someone is waiting for it. */
    void keepWatching(String topic) {
        watch.watch(topic, false);
    }

    boolean isHopeless() {
        return contacts.isHopeless();
    }

    Optional<Address> watchedNode() {
        return watch.node();
    }

    boolean hasGoneQuiet(Address address) {
        return !watch.node().equals(Optional.of(address)) && !dialer.hearsFrom(address);
    }

    void tryAnotherNode() {
        watch.tryAnotherNode();
    }

    private void onWatchChanged() {
        if (watch.node().isPresent()) {
            metadataListeners.forEach(Runnable::run);
        }
        review();
    }

    private void review() {
        if (watch.isInDoubt()) {
            // The others may have elected a leader that the watched node cannot hear of. Nothing need be held up by
            // that:
            // a consumer would just take the old leader's silence for a quiet topic.
            watch.tryAnotherNode();
        }
        lookups.review();
        List.copyOf(observers).forEach(Runnable::run);
    }
}
