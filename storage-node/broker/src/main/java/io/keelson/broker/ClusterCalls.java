package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.model.TopicName;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.controller.SettingEdits;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The calls of a {@link Broker} that read and change the metadata. The control loop passes a view on before the answers
 * that wait for it, so the view here is never older than the one that an answer was given with.
 */
public final class ClusterCalls {
    private static final Refusal NOT_YET_SEEN = new Refusal(
            ErrorCode.UNAVAILABLE, "The topic was created, but this node is behind. Try again, or ask another.");

    private final Loop loop;
    private final Settings nodeSettings;
    private final ControlCalls control;
    private final boolean autoCreates;
    private final Set<Runnable> watchers = new LinkedHashSet<>();
    private ClusterView view = ClusterView.NONE;

    ClusterCalls(Loop loop, Settings nodeSettings, ControlCalls control) {
        this.loop = loop;
        this.nodeSettings = nodeSettings;
        this.control = control;
        this.autoCreates = nodeSettings.get(NodeSettings.AUTO_CREATE_TOPICS_ENABLE);
    }

    public ClusterView view() {
        return view;
    }

    public Settings nodeSettings() {
        return nodeSettings;
    }

    /** Every setting of the topic that has an effect or is set, as it applies on this node. */
    public Settings settingsOf(Topic topic) {
        return settingsOf(topic.settings(), topic.minInSync());
    }

    /** The same for a topic that need not be in the view, given what it sets and the minimum of its partitions. */
    public Settings settingsOf(Settings own, int minInSync) {
        SortedMap<String, String> values =
                new TreeMap<>(TopicSettings.effective(own, nodeSettings).given());
        values.put(TopicSettings.MIN_INSYNC_REPLICAS.name(), String.valueOf(minInSync));
        return new Settings(values);
    }

    /** Runs the watcher after each change to the view that a client could see, until {@link #unwatch}. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /**
     * Brings the view up to date with every change acknowledged so far, if the quorum allows, so that a topic just
     * created through another node is not called unknown here.
     *
     * @param createMissing whether the client would have topics created; the node's settings decide
     */
    public void lookUp(List<String> topics, boolean createMissing, Consumer<Lookup> done) {
        boolean knowsThemAll = !topics.isEmpty()
                && topics.stream().allMatch(name -> view.image().topic(name).isPresent());
        if (knowsThemAll && view.controllerId().isEmpty() && view.nodeEpoch().isPresent()) {
            // Leaders go on serving without a quorum, and their clients should not have to wait for one.
            Refusal stale =
                    new Refusal(ErrorCode.NO_QUORUM, "There is no quorum in reach. Bring back the other voters.");
            loop.execute(() -> done.accept(new Lookup(Optional.of(stale), Map.of())));
            return;
        }
        control.<Answer<MetadataImage>>ask(
                loop,
                ControlPlane::sync,
                synced -> synced.handle(
                        image -> createEach(
                                createMissing ? creatable(topics) : new ArrayDeque<>(), new HashMap<>(), done),
                        refusal -> done.accept(new Lookup(Optional.of(refusal), Map.of()))));
    }

    public void createTopic(CreateTopicRequest request, Consumer<ChangeResponse> done) {
        if (!refusesInternal(request.getName(), "created by a client", done)) {
            control.ask(loop, (plane, reply) -> plane.createTopic(request, reply), done);
        }
    }

    public void alterTopic(AlterTopicRequest request, Consumer<ChangeResponse> done) {
        boolean reshapes = request.hasPartitions()
                || request.getResetOthers()
                || SettingEdits.namesIn(request).contains(TopicSettings.CLEANUP_POLICY.name());
        if (!reshapes || !refusesInternal(request.getName(), "given more partitions or another cleanup.policy", done)) {
            control.ask(loop, (plane, reply) -> plane.alterTopic(request, reply), done);
        }
    }

    public void deleteTopic(DeleteTopicRequest request, Consumer<ChangeResponse> done) {
        if (!refusesInternal(request.getName(), "deleted", done)) {
            control.ask(loop, (plane, reply) -> plane.deleteTopic(request, reply), done);
        }
    }

    public void electLeader(ElectLeaderRequest request, Consumer<ChangeResponse> done) {
        control.ask(loop, (plane, reply) -> plane.electLeader(request, reply), done);
    }

    /** Asks Raft's leader how far each node has got with the metadata log. */
    public void describeQuorum(Consumer<Answer<QuorumStatus>> done) {
        control.ask(loop, ControlPlane::describeQuorum, done);
    }

    void onView(ClusterView next) {
        boolean visible = next.image().offset() != view.image().offset()
                || !next.controllerId().equals(view.controllerId())
                || !next.nodeEpoch().equals(view.nodeEpoch())
                || !next.voters().equals(view.voters())
                || !next.reachable().equals(view.reachable());
        view = next;
        if (visible) {
            List.copyOf(watchers).forEach(Runnable::run);
        }
    }

    private boolean refusesInternal(String topic, String change, Consumer<ChangeResponse> done) {
        Optional<Refusal> refusal = InternalTopic.named(topic).map(internal -> internal.refusalTo(change));
        refusal.ifPresent(cause -> loop.execute(() -> done.accept(
                ChangeResponse.newBuilder().setFailure(cause.toProto()).build())));
        return refusal.isPresent();
    }

    private Deque<String> creatable(List<String> topics) {
        return topics.stream()
                .filter(name -> autoCreates
                        && view.image().topic(name).isEmpty()
                        && TopicName.problemWith(name).isEmpty())
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    private void createEach(Deque<String> names, Map<String, Refusal> notCreated, Consumer<Lookup> done) {
        String name = names.poll();
        if (name == null) {
            done.accept(new Lookup(Optional.empty(), notCreated));
            return;
        }
        createTopic(CreateTopicRequest.newBuilder().setName(name).build(), response -> {
            if (response.getFailure().getCode() == ErrorCode.TOPIC_EXISTS) {
                // Another client was quicker, and its topic may not be in this node's view yet.
                lookUp(List.of(name), false, found -> createEach(names, notCreated, done));
                return;
            }
            if (response.hasFailure()) {
                notCreated.put(name, Refusal.from(response.getFailure()));
            } else if (view.image().offset() < response.getMetadataOffset()) {
                notCreated.put(name, NOT_YET_SEEN);
            }
            createEach(names, notCreated, done);
        });
    }
}
