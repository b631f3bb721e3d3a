package io.keelson.quorum.raft;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A machine in a test: a disk, and while it is up a Raft node whose state is the list of strings applied. */
final class TestNode implements StateMachine, RaftListener {
    final int id;
    final MemoryRaftStore store = new MemoryRaftStore();
    final List<String> applied = new ArrayList<>();
    RaftNode raft;
    PausableLoop loop;
    MetricRegistry metrics;
    /** What the data folder remembers, which a wipe of the store leaves. */
    Optional<String> clusterId = Optional.empty();

    OptionalInt leaderId = OptionalInt.empty();
    long term;
    List<Member> voters = List.of();
    boolean isUp;
    boolean isActive;
    long diskMillis = 2;

    private final TestQuorum quorum;
    private final List<Runnable> stalledWrites = new ArrayList<>();
    private boolean isDiskStalled;

    TestNode(int id, TestQuorum quorum) {
        this.id = id;
        this.quorum = quorum;
    }

    void start(RaftConfig config) {
        PausableLoop process = new PausableLoop(quorum.loop);
        Executor disk = write -> quorum.loop.schedule(diskMillis, () -> runWrite(process, write));
        RaftTransport transport = (to, message) -> {
            quorum.checks.onSent(message, store::contents);
            quorum.network.send(new TestNetwork.Packet(id, to, message));
        };
        loop = process;
        metrics = new MetricRegistry();
        raft = new RaftNode(
                config, new RaftEnvironment(loop, disk, quorum.random, store, transport, metrics), this, this);
        isUp = true;
        raft.start();
    }

    /** The peers see only silence. */
    void powerCut() {
        raft.close();
        store.powerCut();
        applied.clear();
        leaderId = OptionalInt.empty();
        voters = List.of();
        isUp = false;
        isActive = false;
    }

    /** Passes an input to the running node, on its loop. */
    void tell(Consumer<RaftNode> input) {
        if (isUp) {
            RaftNode running = raft;
            loop.execute(() -> input.accept(running));
        }
    }

    void stallDisk() {
        isDiskStalled = true;
    }

    void releaseDisk() {
        isDiskStalled = false;
        List<Runnable> writes = List.copyOf(stalledWrites);
        stalledWrites.clear();
        writes.forEach(Runnable::run);
    }

    long propose(String value) {
        return raft.propose(ByteString.copyFromUtf8(value));
    }

    Member member() {
        return new Member(id, store.contents().hardState().getStoreId());
    }

    long count(String counter) {
        return metrics.counter(counter).getCount();
    }

    @Override
    public void apply(long index, ByteString data) {
        assertThat(clusterId).isPresent();
        quorum.checks.onApplied(index, data.toStringUtf8(), applied.size());
        applied.add(data.toStringUtf8());
    }

    @Override
    public ByteString snapshot() {
        return ByteString.copyFromUtf8(String.join("\n", applied));
    }

    @Override
    public void restore(long index, ByteString snapshot) {
        applied.clear();
        applied.addAll(snapshot.toStringUtf8().lines().toList());
        quorum.checks.onRestored(index, applied);
    }

    @Override
    public void onClusterId(String id) {
        quorum.checks.onClusterId(id);
        clusterId = Optional.of(id);
    }

    @Override
    public void onLeaderChanged(OptionalInt newLeaderId, long newTerm) {
        assertThat(isActive).isFalse();
        newLeaderId.ifPresent(leader -> quorum.checks.onLeader(leader, newTerm));
        leaderId = newLeaderId;
        term = newTerm;
    }

    @Override
    public void onActivated(long activeTerm) {
        assertThat(isActive).isFalse();
        assertThat(raft.isActiveLeader()).isTrue();
        isActive = true;
    }

    @Override
    public void onDeactivated() {
        assertThat(isActive).isTrue();
        isActive = false;
    }

    @Override
    public void onVotersChanged(List<Member> newVoters) {
        voters = newVoters;
    }

    private void runWrite(PausableLoop process, Runnable write) {
        if (isDiskStalled) {
            stalledWrites.add(() -> runWrite(process, write));
        } else if (isUp && process == loop) {
            write.run();
            quorum.checks.onStored(store.contents());
        }
    }
}
