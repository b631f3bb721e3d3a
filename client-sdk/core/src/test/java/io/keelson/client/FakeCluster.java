package io.keelson.client;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NodeInfo;
import io.keelson.proto.v1.PartitionInfo;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.SettingInfo;
import io.keelson.proto.v1.TopicInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Three scripted nodes that agree on everything unless a test says otherwise. It runs on one loop, real or manual. */
public final class FakeCluster {
    /** A topic and its partitions. */
    public record Topic(TopicId id, List<FakePartition> partitions) {}

    public final Map<String, Topic> topics = new TreeMap<>();
    public final Map<Integer, FakeNode> nodes = new TreeMap<>();
    public final Set<Integer> markedDown = new TreeSet<>();
    public String id = "first";
    public boolean hasQuorum = true;
    public int maxMessageBytes = 1 << 20;

    /** Decides what becomes of each batch that reaches its leader. */
    public Function<RecordBatch, FakeNode.Fate> fate = batch -> FakeNode.Fate.ANSWER;

    /** The failure, if any, with which to answer each change; it takes effect unless that is a refusal. */
    public Supplier<Optional<ErrorCode>> changeFailure = Optional::empty;

    /** Every batch that has reached a leader. */
    public final List<RecordBatch> received = new ArrayList<>();

    final Loop loop;
    long nextProducerId = 100;
    private long offset;

    public FakeCluster(Loop loop) {
        this.loop = loop;
    }

    public static Failure failure(ErrorCode code) {
        return new Refusal(code, code.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ".").toProto();
    }

    public FakeNode addNode(int nodeId, Address address) {
        nodes.put(nodeId, new FakeNode(this, nodeId, address));
        return nodes.get(nodeId);
    }

    public Topic create(String name, int partitions) {
        return create(name, new TopicId(7, offset), partitions);
    }

    Topic create(String name, TopicId topicId, int partitions) {
        topics.put(
                name,
                new Topic(
                        topicId,
                        new ArrayList<>(Stream.generate(FakePartition::new)
                                .limit(partitions)
                                .toList())));
        publish();
        return topics.get(name);
    }

    public void delete(String name) {
        topics.remove(name);
        publish();
    }

    public FakePartition partition(String topic, int index) {
        return topics.get(topic).partitions().get(index);
    }

    public void elect(FakePartition partition, Integer leader) {
        partition.leader = leader;
        partition.leaderEpoch++;
        publish();
    }

    /** Commits a batch of these values, and tells the readers. */
    public void append(FakePartition partition, String... values) {
        partition.append(Batches.of(values));
        nodes.values().forEach(FakeNode::pushRecords);
    }

    /** Tells the watchers of a change. */
    public void publish() {
        offset++;
        nodes.values().forEach(FakeNode::pushMetadata);
        nodes.values().forEach(FakeNode::pushRecords);
    }

    Optional<FakePartition> ledBy(int nodeId, PartitionRef ref) {
        return topics.values().stream()
                .filter(topic -> topic.id().toProto().equals(ref.getTopicId()))
                .map(topic -> topic.partitions().get(ref.getPartition()))
                .filter(partition -> Objects.equals(partition.leader, nodeId))
                .findFirst();
    }

    public Metadata metadata(Collection<String> names) {
        Metadata.Builder metadata = Metadata.newBuilder().setClusterId(id).setOffset(offset);
        if (hasQuorum) {
            metadata.setControllerId(3);
        }
        nodes.forEach((nodeId, node) -> metadata.addNodes(NodeInfo.newBuilder()
                .setId(nodeId)
                .setAddress(node.address.toString())
                .setUp(!markedDown.contains(nodeId))));
        names.forEach(name -> metadata.addTopics(describe(name)));
        return metadata.build();
    }

    private TopicInfo.Builder describe(String name) {
        TopicInfo.Builder info = TopicInfo.newBuilder().setName(name);
        Topic topic = topics.get(name);
        if (topic == null) {
            return info.setFailure(failure(ErrorCode.UNKNOWN_TOPIC));
        }
        for (FakePartition partition : topic.partitions()) {
            PartitionInfo.Builder described = PartitionInfo.newBuilder()
                    .setLeaderEpoch(partition.leaderEpoch)
                    .addAllReplicas(nodes.keySet())
                    .addAllIsr(nodes.keySet())
                    .setMinInSync(Math.min(2, nodes.size()));
            info.addPartitions(partition.leader == null ? described : described.setLeader(partition.leader));
        }
        return info.setId(topic.id().toProto())
                .addSettings(
                        SettingInfo.newBuilder().setName("max.message.bytes").setValue("" + maxMessageBytes));
    }
}
