package io.keelson.client.session;

import io.keelson.client.TopicPartition;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NodeInfo;
import io.keelson.proto.v1.PartitionInfo;
import io.keelson.proto.v1.TopicInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the client believes about the cluster and the topics it uses. It never goes back to an older offset, and never
 * changes cluster. A topic leaves it only by being deleted. Owned by the client's loop.
 */
public final class ClusterView {
    /** A node, with the cluster's opinion of whether it is up. */
    record Node(Address address, boolean isUp) {}

    private final NavigableMap<Integer, Node> nodes = new TreeMap<>();
    private final Map<String, TopicView> topics = new HashMap<>();
    private final Map<String, Refusal> absences = new HashMap<>();
    private final NavigableSet<String> watched = new TreeSet<>();
    private String clusterId = "";
    private long offset = -1;
    private boolean hasQuorum;

    ClusterView() {}

    public Optional<TopicView> topic(String name) {
        return Optional.ofNullable(topics.get(name));
    }

    /** The topic, unless it was deleted: a later one of the same name does not count. */
    public Optional<TopicView> topic(String name, TopicId id) {
        return topic(name).filter(topic -> topic.id().equals(id));
    }

    /** Where the partition's leader listens, if it has one. */
    public Optional<Address> leaderOf(TopicPartition partition) {
        return leaderNode(partition).map(Node::address);
    }

    public boolean hasLiveLeader(TopicPartition partition) {
        return leaderNode(partition).filter(Node::isUp).isPresent();
    }

    Optional<PartitionInfo> partition(TopicPartition partition) {
        return topic(partition.topic())
                .filter(topic -> partition.partition() < topic.partitions().size())
                .map(topic -> topic.partitions().get(partition.partition()));
    }

    Optional<Node> node(int id) {
        return Optional.ofNullable(nodes.get(id));
    }

    List<Address> addresses() {
        return nodes.values().stream().map(Node::address).toList();
    }

    /** Why a watched topic is not in the view, if a node has said. */
    Optional<Refusal> absenceOf(String name) {
        return Optional.ofNullable(absences.get(name));
    }

    boolean isEmpty() {
        return clusterId.isEmpty();
    }

    String clusterId() {
        return clusterId;
    }

    long offset() {
        return offset;
    }

    /** Whether the node that is being watched has a controller. */
    boolean hasQuorum() {
        return hasQuorum;
    }

    /** Returns whether the topic is new to the watch. */
    boolean watch(String name) {
        return watched.add(name);
    }

    void forget(String name) {
        watched.remove(name);
        topics.remove(name);
        absences.remove(name);
    }

    List<String> watched() {
        return List.copyOf(watched);
    }

    boolean lacksATopic() {
        return topics.size() < watched.size();
    }

    void apply(Metadata metadata) {
        hasQuorum = metadata.hasControllerId();
        if (metadata.getOffset() < offset) {
            return;
        }
        clusterId = metadata.getClusterId();
        offset = metadata.getOffset();
        nodes.clear();
        metadata.getNodesList().forEach(this::applyNode);
        metadata.getTopicsList().stream()
                .filter(info -> watched.contains(info.getName()))
                .forEach(this::applyTopic);
    }

    private void applyNode(NodeInfo info) {
        try {
            nodes.put(info.getId(), new Node(Address.parse(info.getAddress()), info.getUp()));
        } catch (IllegalArgumentException noAddress) {
            // A voter that has never registered has none, and is as good as down.
        }
    }

    private void applyTopic(TopicInfo info) {
        String name = info.getName();
        if (!info.hasFailure()) {
            topics.put(name, TopicView.from(info));
            absences.remove(name);
        } else if (!topics.containsKey(name)) {
            absences.put(name, Refusal.from(info.getFailure()));
        } else if (info.getFailure().getCode() == ErrorCode.UNKNOWN_TOPIC) {
            forget(name);
        }
    }

    private Optional<Node> leaderNode(TopicPartition partition) {
        return partition(partition).filter(PartitionInfo::hasLeader).flatMap(info -> node(info.getLeader()));
    }
}
