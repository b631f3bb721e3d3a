package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.proto.peer.v1.TopicDeleted;
import io.keelson.proto.peer.v1.TopicRestored;
import io.keelson.proto.peer.v1.TopicTrashed;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes topics, keeps them for a while so that they can be brought back, and then deletes them for good. */
final class Trash {
    /** The trash also leaves this many of the cluster's limit free, so it never stands in the way of a new topic. */
    private static final int MAX_PARTITIONS = Limits.MAX_PARTITIONS_PER_TOPIC;

    private static final long CHECK_INTERVAL_MILLIS = 1000;

    /** How long a node gets to erase what was purged for it, before it is heard again. */
    private static final long ERASE_MILLIS = 5000;

    private static final Logger LOG = LoggerFactory.getLogger(Trash.class);

    private final Settings nodeSettings;
    private final Loads loads;
    private final LogReports reports;
    private final LongSupplier wallClockMillis;
    private final SortedMap<Integer, Long> wantedBytes = new TreeMap<>();
    private final Map<Integer, Long> relievedMillis = new HashMap<>();
    private long checkedMillis;

    Trash(Settings nodeSettings, Loads loads, LogReports reports, LongSupplier wallClockMillis) {
        this.nodeSettings = nodeSettings;
        this.loads = loads;
        this.reports = reports;
        this.wallClockMillis = wallClockMillis;
    }

    void onLoad(int nodeId, NodeLoad load) {
        Long relieved = relievedMillis.get(nodeId);
        if (load.getWantedBytes() > 0
                && (relieved == null || Math.abs(wallClockMillis.getAsLong() - relieved) >= ERASE_MILLIS)) {
            wantedBytes.put(nodeId, load.getWantedBytes());
        }
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse delete(Decision decision, TopicId id, DeleteTopicRequest request) {
        MetadataImage image = decision.outcome();
        if (image.deletedTopics().contains(id)) {
            return ChangeResponse.getDefaultInstance();
        }
        Topic topic = image.topic(id)
                .filter(found -> found.name().equals(request.getName()))
                .orElseThrow(() -> TopicRules.unknownTopic(request.getName()));
        if (!topic.isTrashed()) {
            if (request.getPurge()) {
                throw refuse(
                        ErrorCode.INVALID_REQUEST,
                        "Topic %s is in use, so it cannot be purged. Delete it first.",
                        UserText.quote(topic.name()));
            }
            new Protection(nodeSettings).forbid(topic, "be deleted");
        }
        if (request.getPurge() || graceMillis(image) == 0) {
            purge(decision, topic, "as asked");
        } else if (!topic.isTrashed()) {
            LOG.info("Deleting topic {}, which can be brought back for a while", topic.name());
            decision.add(MetadataRecord.newBuilder()
                    .setTopicTrashed(
                            TopicTrashed.newBuilder().setId(id.toProto()).setAtMillis(wallClockMillis.getAsLong()))
                    .build());
            endLeaderships(decision, topic);
        }
        return ChangeResponse.getDefaultInstance();
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse undelete(Decision decision, TopicId id, UndeleteTopicRequest request) {
        MetadataImage image = decision.outcome();
        String name = request.getName();
        Topic topic = image.topic(id)
                .filter(found -> found.name().equals(name))
                .orElseThrow(() -> refuse(
                        ErrorCode.UNKNOWN_TOPIC,
                        "Topic %s is not in the trash. `keelson topic list --deleted` shows those that are.",
                        UserText.quote(name)));
        if (topic.isTrashed()) {
            if (image.topic(name).isPresent()) {
                throw refuse(
                        ErrorCode.TOPIC_EXISTS,
                        "Another topic is now called %s. Delete that one first.",
                        UserText.quote(name));
            }
            LOG.info("Bringing topic {} back", name);
            decision.add(MetadataRecord.newBuilder()
                    .setTopicRestored(TopicRestored.newBuilder().setId(id.toProto()))
                    .build());
            endLeaderships(decision, topic);
        }
        return ChangeResponse.getDefaultInstance();
    }

    /** Purges, oldest first, what has expired, what is over the limit, and what stands in the way. */
    void decide(Decision decision) {
        long nowMillis = wallClockMillis.getAsLong();
        if (wantedBytes.isEmpty() && Math.abs(nowMillis - checkedMillis) < CHECK_INTERVAL_MILLIS) {
            return;
        }
        checkedMillis = nowMillis;
        MetadataImage image = decision.committed();
        List<Topic> trash = image.trash();
        int held = trash.stream().mapToInt(topic -> topic.partitions().size()).sum();
        int excess = Math.max(
                held - MAX_PARTITIONS, image.partitionCount() + MAX_PARTITIONS - Limits.MAX_PARTITIONS_PER_CLUSTER);
        long graceMillis = graceMillis(image);
        for (Topic topic : trash) {
            boolean isExpired = nowMillis - topic.trashedAtMillis().orElseThrow() >= graceMillis;
            if (relievesADisk(topic) || isExpired || excess > 0 || holdsUpADecommission(image, topic)) {
                purge(decision, topic, isExpired ? "as its grace period is over" : "to make room");
                excess -= topic.partitions().size();
            }
        }
        wantedBytes.clear();
    }

    private static boolean holdsUpADecommission(MetadataImage image, Topic topic) {
        int hosts = ReplicationFactors.storageNodes(image);
        return topic.partitions().stream()
                .filter(state -> !state.hasLeader() || state.target().size() > hosts)
                .flatMap(state -> state.replicas().stream())
                .anyMatch(id -> image.node(id).orElseThrow().isLeaving());
    }

    /** It counts the topic as freed. */
    private boolean relievesADisk(Topic topic) {
        boolean relieves = false;
        for (int index = 0; index < topic.partitions().size() && !wantedBytes.isEmpty(); index++) {
            long sizeBytes = loads.sizeBytes(new PartitionId(topic.id(), index));
            for (int nodeId : topic.partitions().get(index).replicas()) {
                if (wantedBytes.containsKey(nodeId)) {
                    relieves = true;
                    relievedMillis.put(nodeId, checkedMillis);
                }
                wantedBytes.computeIfPresent(nodeId, (node, bytes) -> bytes > sizeBytes ? bytes - sizeBytes : null);
            }
        }
        return relieves;
    }

    private void purge(Decision decision, Topic topic, String why) {
        LOG.info("Deleting topic {} for good, {}", topic.name(), why);
        reports.forget(topic.id());
        decision.add(MetadataRecord.newBuilder()
                .setTopicDeleted(TopicDeleted.newBuilder().setId(topic.id().toProto()))
                .build());
    }

    /** A new epoch sends every client that is reading or writing back to the metadata. */
    private static void endLeaderships(Decision decision, Topic topic) {
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionChange change = new PartitionChange(
                    new PartitionId(topic.id(), index), topic.partitions().get(index));
            change.raiseLeaderEpoch();
            decision.add(change);
        }
    }

    private long graceMillis(MetadataImage image) {
        return ClusterSettings.effective(image.cluster().settings(), nodeSettings)
                .get(ClusterSettings.TOPIC_DELETE_GRACE_MS);
    }
}
