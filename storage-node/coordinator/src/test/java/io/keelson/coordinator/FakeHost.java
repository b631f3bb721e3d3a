package io.keelson.coordinator;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Topics;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.Permissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A cluster as coordinators see it. Partitions that have no coordinator only remember the verdicts that they get. */
final class FakeHost implements CoordinatorHost {
    final Map<PartitionId, BiConsumer<LeaderCall, Consumer<LeaderReply>>> coordinators = new HashMap<>();
    final Set<PartitionId> leaderless = new HashSet<>();
    final List<LeaderCall> verdicts = new ArrayList<>();
    boolean hasController = true;

    private final Loop loop;
    private final Map<String, Topics.Shape> shapes = new TreeMap<>();
    private final Set<TopicId> deleted = new HashSet<>();
    private final List<Runnable> delayed = new ArrayList<>();
    private Predicate<LeaderCall> hasDelayedReply = call -> false;
    private Topics topics = Topics.NONE;
    private long nextProducerId = 100;
    private long nextTopicId = 1;

    FakeHost(Loop loop) {
        this.loop = loop;
    }

    /** Creates the topic, or adds partitions to it. */
    void shape(String name, int partitions) {
        TopicId id = shapes.containsKey(name) ? shapes.get(name).id() : new TopicId(1, nextTopicId++);
        shapes.put(name, new Topics.Shape(id, name, partitions));
        publish();
    }

    void delete(String name) {
        deleted.add(shapes.remove(name).id());
        publish();
    }

    /** As the metadata does, after many more. */
    void forgetDeletions() {
        deleted.clear();
        publish();
    }

    PartitionId partition(String topic, int index) {
        return new PartitionId(shapes.get(topic).id(), index);
    }

    void delayRepliesTo(Predicate<LeaderCall> calls) {
        hasDelayedReply = calls;
    }

    void releaseReplies() {
        hasDelayedReply = call -> false;
        delayed.forEach(loop::execute);
        delayed.clear();
    }

    @Override
    public int nodeId() {
        return 1;
    }

    @Override
    public Topics topics() {
        return topics;
    }

    @Override
    public void ask(LeaderCall call, Consumer<LeaderReply> done) {
        PartitionId partition = PartitionId.from(call.getPartition());
        Consumer<LeaderReply> back = reply -> {
            Executor way = hasDelayedReply.test(call) ? delayed::add : loop::execute;
            way.execute(() -> done.accept(reply));
        };
        loop.execute(() -> {
            if (leaderless.contains(partition) || !topics.has(partition)) {
                back.accept(Replies.refusing(Replies.unavailable("It has no leader.")));
            } else if (coordinators.containsKey(partition)) {
                coordinators.get(partition).accept(call, back);
            } else {
                verdicts.add(call);
                back.accept(Replies.DONE);
            }
        });
    }

    @Override
    public void newProducerId(Consumer<Answer<Long>> done) {
        loop.execute(() -> done.accept(
                hasController
                        ? Answer.of(nextProducerId++)
                        : Answer.refused(new Refusal(ErrorCode.NO_QUORUM, "There is no quorum."))));
    }

    private void publish() {
        topics = new Topics(shapes.values(), Set.of(), Set.copyOf(deleted), Permissions.NONE);
    }
}
