package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.broker.access.VisibleTopics;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.model.TopicName;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.controller.SettingEdits;
import io.keelson.quorum.image.Topic;
import io.keelson.security.Permissions;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The calls of a {@link Broker} that read and change the metadata. The control loop passes a view on before the answers
 * that wait for it, so the view here is never older than the one that an answer was given with.
 */
public final class ClusterCalls {
    private static final Refusal NOT_YET_SEEN = new Refusal(
            ErrorCode.UNAVAILABLE, "The topic was created, but this node is behind. Try again, or ask another.");

    /** What the SDK needs to write to a topic and to keep state in it. */
    private static final Set<String> PUBLIC_SETTINGS =
            Set.of(TopicSettings.MAX_MESSAGE_BYTES.name(), TopicSettings.CLEANUP_POLICY.name());

    private final Station station;
    private final Access access;
    private final Loop loop;
    private final ControlCalls control;

    ClusterCalls(Station station, Access access) {
        this.station = station;
        this.access = access;
        this.loop = station.loop();
        this.control = station.control;
    }

    /** For the nodes and the quorum, which every client may know of. Take topics from {@link #topics}. */
    public ClusterView view() {
        return station.view();
    }

    public VisibleTopics topics() {
        return new VisibleTopics(access, view().image());
    }

    /**
     * For saying where a topic's value comes from. Ask {@link #objectionToNodeSettings} before showing them as such.
     */
    public Settings nodeSettings() {
        return station.settings;
    }

    public Optional<Refusal> objectionToNodeSettings() {
        return access.objectionOnCluster(Operation.DESCRIBE_CONFIGS);
    }

    /** A topic, for a client that asks for its settings. */
    public Answer<Topic> configured(String name, Lookup lookup) {
        return access.objectionTo(Operation.DESCRIBE_CONFIGS, Resource.TOPIC, name)
                .map(Answer::<Topic>refused)
                .or(() -> view().image().topic(name).map(Answer::of))
                .orElseGet(() -> Answer.refused(lookup.whyAbsent(name)));
    }

    public boolean showsSettingsOf(String topic) {
        return access.may(Operation.DESCRIBE_CONFIGS, Resource.TOPIC, topic);
    }

    /**
     * Every setting of the topic that has an effect or is set, as it applies on this node, and that the client may see.
     */
    public Settings settingsOf(Topic topic) {
        SortedMap<String, String> values =
                new TreeMap<>(settingsOf(topic.settings(), topic.minInSync()).given());
        if (!showsSettingsOf(topic.name())) {
            values.keySet().retainAll(PUBLIC_SETTINGS);
        }
        return new Settings(values);
    }

    /** The same for a topic that need not be in the view, given what it sets and the minimum of its partitions. */
    public Settings settingsOf(Settings own, int minInSync) {
        SortedMap<String, String> values =
                new TreeMap<>(TopicSettings.effective(own, station.settings).given());
        values.put(TopicSettings.MIN_INSYNC_REPLICAS.name(), String.valueOf(minInSync));
        return new Settings(values);
    }

    /** Runs the watcher after each change to the view that a client could see, until {@link #unwatch}. */
    public void watch(Runnable watcher) {
        station.watch(watcher);
    }

    public void unwatch(Runnable watcher) {
        station.unwatch(watcher);
    }

    /**
     * Brings the view up to date with every change acknowledged so far, if the quorum allows, so that a topic just
     * created through another node is not called unknown here.
     *
     * @param createMissing whether the client would have topics created; the node's settings decide
     */
    public void lookUp(List<String> topics, boolean createMissing, Consumer<Lookup> done) {
        boolean knowsThemAll =
                !topics.isEmpty() && topics.stream().map(topics()::named).allMatch(Optional::isPresent);
        if (knowsThemAll
                && view().controllerId().isEmpty()
                && view().nodeEpoch().isPresent()) {
            // Leaders go on serving without a quorum, and their clients should not have to wait for one.
            Refusal stale =
                    new Refusal(ErrorCode.NO_QUORUM, "There is no quorum in reach. Bring back the other voters.");
            loop.execute(() -> done.accept(new Lookup(Optional.of(stale), Map.of())));
            return;
        }
        control.sync(
                loop,
                synced -> synced.handle(
                        image -> createEach(
                                createMissing ? creatable(topics) : new ArrayDeque<>(), new HashMap<>(), done),
                        refusal -> done.accept(new Lookup(Optional.of(refusal), Map.of()))));
    }

    public void createTopic(CreateTopicRequest request, Consumer<ChangeResponse> done) {
        String name = request.getName();

        new Amendment(
                        "create-topic",
                        Resource.TOPIC,
                        name,
                        () -> List.of(
                                Amendment.textOf(request.toBuilder().clearId().build())),
                        () -> objectionToCreating(name))
                .make(station, access, (plane, reply) -> plane.createTopic(request, reply), done);
    }

    public void alterTopic(AlterTopicRequest request, Consumer<ChangeResponse> done) {
        String name = request.getName();
        boolean configures = (!request.hasPartitions() && !request.hasReplicationFactor())
                || request.getResetOthers()
                || !SettingEdits.namesIn(request).isEmpty();
        boolean reshapes = request.hasPartitions()
                || request.getResetOthers()
                || SettingEdits.namesIn(request).contains(TopicSettings.CLEANUP_POLICY.name());
        Supplier<Optional<Refusal>> objection =
                () -> (request.hasPartitions() ? onTopic(Operation.ALTER, name) : Optional.<Refusal>empty())
                        .or(() -> request.hasReplicationFactor()
                                ? access.objectionOnCluster(Operation.ALTER)
                                : Optional.empty())
                        .or(() -> configures ? onTopic(Operation.ALTER_CONFIGS, name) : Optional.empty())
                        .or(() -> reshapes
                                ? ifInternal(name, "given more partitions or another cleanup.policy")
                                : Optional.empty());
        new Amendment("alter-topic", Resource.TOPIC, name, () -> List.of(Amendment.textOf(request)), objection)
                .make(station, access, (plane, reply) -> plane.alterTopic(request, reply), done);
    }

    /** An id decides which topic goes, so it is that one's name which counts. */
    public void deleteTopic(DeleteTopicRequest request, Consumer<ChangeResponse> done) {
        TopicId id = TopicId.from(request.getId());
        Supplier<String> name = () -> view().image().topic(id).map(Topic::name).orElse(request.getName());
        Supplier<Optional<Refusal>> objection = () -> (view().image().topic(id).isPresent()
                        ? access.objectionTo(Operation.DELETE, id)
                        : onTopic(Operation.DELETE, request.getName()))
                .or(() -> ifInternal(name.get(), "deleted"));
        new Amendment(
                        "delete-topic",
                        Resource.TOPIC,
                        name.get(),
                        () -> List.of(request.getPurge() ? "purge" : ""),
                        objection)
                .make(station, access, (plane, reply) -> plane.deleteTopic(request, reply), done);
    }

    /** It brings records back to whoever may read that name, so it takes the rights to delete and to create. */
    public void undeleteTopic(UndeleteTopicRequest asked, Consumer<ChangeResponse> done) {
        UndeleteTopicRequest request = Amendment.known(asked);
        String name = request.getName();
        new Amendment(
                        "undelete-topic",
                        Resource.TOPIC,
                        name,
                        () -> List.of(""),
                        () -> onTopic(Operation.DELETE, name).or(() -> objectionToCreating(name)))
                .make(station, access, (plane, reply) -> plane.undeleteTopic(request, reply), done);
    }

    public void electLeader(ElectLeaderRequest request, Consumer<ChangeResponse> done) {
        new Amendment(
                        "elect-leader",
                        Resource.TOPIC,
                        request.getTopic(),
                        () -> List.of(Amendment.textOf(request)),
                        this::objectionToElections)
                .make(station, access, (plane, reply) -> plane.electLeader(request, reply), done);
    }

    public Optional<Refusal> objectionToElections() {
        return access.objectionOnCluster(Operation.ALTER);
    }

    /** Asks Raft's leader how far each node has got with the metadata log. */
    public void describeQuorum(Consumer<Answer<QuorumStatus>> done) {
        access.objectionOnCluster(Operation.DESCRIBE)
                .ifPresentOrElse(
                        denial -> loop.execute(() -> done.accept(Answer.refused(denial))),
                        () -> control.ask(loop, ControlPlane::describeQuorum, done));
    }

    private Optional<Refusal> objectionToCreating(String name) {
        return (access.may(Operation.CREATE, Resource.CLUSTER, Permissions.ANY)
                        ? Optional.<Refusal>empty()
                        : onTopic(Operation.CREATE, name))
                .or(() -> ifInternal(name, "created by a client"));
    }

    private Optional<Refusal> onTopic(Operation operation, String name) {
        return access.objectionTo(operation, Resource.TOPIC, name);
    }

    private static Optional<Refusal> ifInternal(String topic, String change) {
        return InternalTopic.named(topic).map(internal -> internal.refusalTo(change));
    }

    private Deque<String> creatable(List<String> topics) {
        boolean autoCreates = station.settings.get(NodeSettings.AUTO_CREATE_TOPICS_ENABLE);
        return topics.stream()
                .filter(name -> autoCreates
                        && access.may(Operation.DESCRIBE, Resource.TOPIC, name)
                        && view().image().topic(name).isEmpty()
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
            } else if (view().image().offset() < response.getMetadataOffset()) {
                notCreated.put(name, NOT_YET_SEEN);
            }
            createEach(names, notCreated, done);
        });
    }
}
