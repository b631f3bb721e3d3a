package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.access.Access;
import io.keelson.broker.access.Gate;
import io.keelson.broker.access.LeaderRights;
import io.keelson.coordinator.CallRules;
import io.keelson.coordinator.journal.Replies;
import io.keelson.loop.Loop;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.quorum.ClusterView;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * What the clients of one data loop share. A wire comes here first, and gets a {@link Broker} for each that is let in.
 */
public final class Station {
    private static final long FETCH_MEMORY_BYTES = 32 << 20;

    final int nodeId;
    final Settings settings;
    final RandomGenerator random;
    final RandomGenerator secrets;
    final Shards shards;
    final LeaderRouter router;
    final ControlCalls control;
    final CallRules rules;
    final Traffic traffic;
    final MemoryBudget publishMemory;
    final LeaderAnswers answers;

    private final Loop loop;
    private final Gate gate;
    private final MemoryBudget produceMemory;
    private final MemoryBudget fetchMemory;
    private final Set<Runnable> watchers = new LinkedHashSet<>();

    Station(Loop loop, Gate.Shared shared, NodeEnvironment environment, Shards shards, ControlCalls control) {
        int loops = environment.data().size();
        MetricRegistry metrics = environment.metrics();
        this.loop = loop;
        this.settings = shared.settings();
        this.nodeId = settings.get(NodeSettings.NODE_ID);
        this.random = new SplittableRandom(environment.random().nextLong());
        this.secrets = shared.environment().secrets();
        this.shards = shards;
        this.router = shards.routerOn(loop);
        this.control = control;
        this.rules = new CallRules(settings);
        this.traffic = shards.traffic();
        this.gate = new Gate(loop, shared, done -> control.sync(loop, synced -> done.run()));
        this.produceMemory = new MemoryBudget(
                loop,
                settings.get(NodeSettings.QUEUED_MAX_REQUEST_BYTES) / loops,
                metrics.counter("broker.produce.queued.bytes"));
        this.publishMemory =
                new MemoryBudget(loop, produceMemory.limitBytes() / 2, metrics.counter("broker.publish.queued.bytes"));
        this.fetchMemory =
                new MemoryBudget(loop, FETCH_MEMORY_BYTES / loops, metrics.counter("broker.fetch.queued.bytes"));
        Broker own = brokerFor(gate.own());
        this.answers = new LeaderAnswers(loop, router, own.records(), own.offsets(), loops);
    }

    public Loop loop() {
        return loop;
    }

    public Gate gate() {
        return gate;
    }

    public Broker brokerFor(Access access) {
        return new Broker(this, access);
    }

    public ClusterView view() {
        return gate.view();
    }

    /** Runs the watcher after each change to the view that a client could see, until {@link #unwatch}. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** For what must not be guessed. Any thread may use it. */
    public RandomGenerator secrets() {
        return secrets;
    }

    /** Holds the batches that await their outcome. A wire stops reading from producers while it has no room. */
    public MemoryBudget produceMemory() {
        return produceMemory;
    }

    /** A wire charges this for what it has read and its consumers have yet to take, and reads no more without room. */
    public MemoryBudget fetchMemory() {
        return fetchMemory;
    }

    /** Answers a call from another node. */
    void answerPeer(LeaderCall call, Consumer<LeaderReply> done) {
        gate.secondOpinionOn(call)
                .flatMap(client -> new LeaderRights(client, view().image()).objectionTo(call))
                .filter(Refusal::isDenial)
                .ifPresentOrElse(denial -> done.accept(Replies.refusing(denial)), () -> answers.answerHere(call, done));
    }

    void onView(ClusterView next) {
        ClusterView view = view();
        boolean visible = next.image().offset() != view.image().offset()
                || !next.controllerId().equals(view.controllerId())
                || !next.nodeEpoch().equals(view.nodeEpoch())
                || !next.voters().equals(view.voters())
                || !next.reachable().equals(view.reachable());
        gate.onView(next);
        if (visible) {
            List.copyOf(watchers).forEach(Runnable::run);
        }
    }
}
