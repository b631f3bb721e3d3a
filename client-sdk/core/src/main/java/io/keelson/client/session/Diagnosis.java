package io.keelson.client.session;

import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionInfo;
import io.keelson.wire.Closure;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Explains why the cluster or a partition is unavailable, for timeouts and for warnings alike. It changes nothing. */
public final class Diagnosis {
    private final ClusterView view;
    private final Contacts contacts;
    private final WatchfulDialer dialer;

    Diagnosis(ClusterView view, Contacts contacts, WatchfulDialer dialer) {
        this.view = view;
        this.contacts = contacts;
        this.dialer = dialer;
    }

    /** A node's refusal, in the SDK's terms. */
    public static Trouble of(Refusal refusal) {
        return new Trouble(reasonOf(refusal.code()), UserText.escape(refusal.message()));
    }

    /** A node's refusal of something in one partition. */
    public static Trouble of(TopicPartition partition, Refusal refusal) {
        Trouble plain = of(refusal);
        String name = partition.toString();
        return plain.message().contains(name) ? plain : new Trouble(plain.reason(), name + ": " + plain.message());
    }

    public static Trouble topicDeleted(String topic) {
        return new Trouble(
                Reason.TOPIC_DELETED,
                ("Topic %s was deleted while in use. If it has been created again, it has none of "
                                + "its old records.")
                        .formatted(UserText.quote(topic)));
    }

    /** Why a request that any node could answer is not getting through, given the last refusal of it. */
    public Trouble ofCluster(@Nullable Refusal last) {
        if (isOutOfReach()) {
            return contacts.trouble();
        }
        return last != null
                ? of(last)
                : new Trouble(Reason.TIMED_OUT, "The cluster has not answered. Check its health and its load.");
    }

    /** Why the partition cannot be read, given its leader's last refusal. */
    public Trouble ofRead(TopicPartition partition, @Nullable Refusal last) {
        return leaderTrouble(partition).orElseGet(() -> leadersWord(partition, last));
    }

    /** Why the partition cannot be written, given the last refusal on the way. */
    public Trouble ofWrite(TopicPartition partition, @Nullable Refusal last) {
        boolean leaderHasSaid = last != null && last.code() == ErrorCode.NOT_ENOUGH_REPLICAS;
        return leaderTrouble(partition)
                .or(() -> leaderHasSaid
                        ? Optional.empty()
                        : view.partition(partition).flatMap(info -> replicaTrouble(partition, info)))
                .orElseGet(() -> leadersWord(partition, last));
    }

    private boolean isOutOfReach() {
        return view.isEmpty() || contacts.haveAllFailed();
    }

    private Optional<Trouble> leaderTrouble(TopicPartition partition) {
        if (isOutOfReach()) {
            return Optional.of(contacts.trouble());
        }
        return view.partition(partition)
                .filter(info -> !info.hasLeader() || isDown(info.getLeader()))
                .map(info ->
                        distrustAt(info).orElseGet(() -> new Trouble(Reason.NO_LEADER, whyNoLeader(partition, info))));
    }

    private Optional<Trouble> distrustAt(PartitionInfo info) {
        return view.node(info.getLeader())
                .flatMap(leader -> dialer.failureAt(leader.address()))
                .filter(closure -> closure.kind() == Closure.Kind.DENIED || closure.kind() == Closure.Kind.UNTRUSTED)
                .map(closure -> new Trouble(
                        closure.kind() == Closure.Kind.DENIED ? Reason.LOGIN_FAILED : Reason.TLS_FAILED,
                        "Cannot connect to node %s: %s".formatted(info.getLeader(), closure.description())));
    }

    private String whyNoLeader(TopicPartition partition, PartitionInfo info) {
        List<Integer> down = downAmong(info.getReplicasList());
        if (!view.hasQuorum()) {
            return ("%s has no leader, and there is no quorum to elect one%s Start the nodes that are down,"
                            + " until most of the controllers run.")
                    .formatted(partition, down.isEmpty() ? "." : ": " + areDown(down) + ".");
        }
        Optional<String> damage = DamageNotice.of(partition, info);
        if (damage.isPresent()) {
            return damage.get();
        }
        Optional<ClusterView.Node> leader = info.hasLeader() ? view.node(info.getLeader()) : Optional.empty();
        if (leader.filter(ClusterView.Node::isUp).isPresent()) {
            Address address = leader.get().address();
            return ("%s has no leader in reach: node %s at %s does not answer (%s). If the node is running,"
                            + " check the network and its advertised.listeners.")
                    .formatted(
                            partition,
                            info.getLeader(),
                            address,
                            dialer.failureAt(address)
                                    .map(closure -> UserText.escape(closure.description()))
                                    .orElse("no answer"));
        }
        return down.isEmpty()
                ? partition + " has no leader yet. Its replicas are up, so look in their logs if this lasts."
                : "%s has no leader: %s. %s".formatted(partition, areDown(down), startThem(down));
    }

    private Optional<Trouble> replicaTrouble(TopicPartition partition, PartitionInfo info) {
        int inSync = info.getIsrCount() - downAmong(info.getIsrList()).size();
        if (inSync >= info.getMinInSync()) {
            return Optional.empty();
        }
        List<Integer> down = downAmong(info.getReplicasList());
        String remedy = down.isEmpty()
                ? ". Wait for the others to catch up."
                : ", and " + areDown(down) + ". " + startThem(down);
        return Optional.of(new Trouble(
                Reason.NOT_ENOUGH_REPLICAS,
                "%s has not enough replicas in sync: %s where min.insync.replicas is %s%s"
                        .formatted(partition, inSync, info.getMinInSync(), remedy)));
    }

    private static Trouble leadersWord(TopicPartition partition, @Nullable Refusal last) {
        return last != null
                ? of(partition, last)
                : new Trouble(
                        Reason.TIMED_OUT,
                        "The leader of " + partition + " has not answered. Check the cluster's health and its load.");
    }

    /** What the client has seen for itself counts for more than what the cluster says. */
    private boolean isDown(int id) {
        return view.node(id)
                .map(node -> dialer.failureAt(node.address()).isPresent()
                        || !(node.isUp() || dialer.hearsFrom(node.address())))
                .orElse(true);
    }

    private List<Integer> downAmong(List<Integer> ids) {
        return ids.stream().filter(this::isDown).sorted().toList();
    }

    private static String areDown(List<Integer> ids) {
        int last = ids.size() - 1;
        String others = ids.subList(0, last).stream().map(String::valueOf).collect(Collectors.joining(", "));
        return last == 0
                ? "replica " + ids.get(0) + " is down"
                : "replicas " + others + " and " + ids.get(last) + " are down";
    }

    private static String startThem(List<Integer> ids) {
        return ids.size() == 1 ? "Start that node." : "Start those nodes.";
    }

    private static Reason reasonOf(ErrorCode code) {
        return switch (code) {
            case NOT_LEADER -> Reason.NO_LEADER;
            case NOT_ENOUGH_REPLICAS -> Reason.NOT_ENOUGH_REPLICAS;
            case NO_QUORUM -> Reason.NO_QUORUM;
            case LEADER_NOT_READY, OUTCOME_UNKNOWN, UNAVAILABLE, STORAGE_FAILED, DISK_FULL, TOO_MANY_PRODUCERS ->
                Reason.UNAVAILABLE;
            case INVALID_REQUEST, INVALID_PATTERN, INVALID_PARTITIONS, INVALID_REPLICATION_FACTOR, INVALID_PLACEMENT ->
                Reason.INVALID_REQUEST;
            case UNSAFE_CHANGE -> Reason.UNSAFE_CHANGE;
            case UNKNOWN_NODE -> Reason.UNKNOWN_NODE;
            case UNKNOWN_TOPIC -> Reason.UNKNOWN_TOPIC;
            case TOPIC_EXISTS -> Reason.TOPIC_EXISTS;
            case INVALID_TOPIC_NAME -> Reason.INVALID_TOPIC_NAME;
            case INVALID_SETTING -> Reason.INVALID_SETTING;
            case WRONG_CLEANUP_POLICY -> Reason.WRONG_CLEANUP_POLICY;
            case CORRUPT_BATCH, INVALID_BATCH -> Reason.CORRUPT_DATA;
            case BATCH_TOO_LARGE -> Reason.RECORD_TOO_LARGE;
            case OFFSET_OUT_OF_RANGE -> Reason.OFFSET_OUT_OF_RANGE;
            case LOG_DIVERGED, OUT_OF_ORDER_SEQUENCE -> Reason.LOG_DIVERGED;
            case PRODUCER_FENCED, DUPLICATE_SEQUENCE -> Reason.PRODUCER_FENCED;
            case UNKNOWN_TRANSACTIONAL_ID -> Reason.UNKNOWN_TRANSACTIONAL_ID;
            case TRANSACTION_ENDED -> Reason.TRANSACTION_ENDED;
            case INTERNAL_TOPIC -> Reason.INTERNAL_TOPIC;
            case COORDINATOR_UNAVAILABLE -> Reason.COORDINATOR_UNAVAILABLE;
            case COORDINATOR_FULL -> Reason.COORDINATOR_FULL;
            case UNKNOWN_GROUP -> Reason.UNKNOWN_GROUP;
            case GROUP_NOT_EMPTY -> Reason.GROUP_NOT_EMPTY;
            case INCONSISTENT_PROTOCOL -> Reason.INCONSISTENT_PROTOCOL;
            case UNKNOWN_MEMBER -> Reason.UNKNOWN_MEMBER;
            case PARTITION_NOT_OWNED -> Reason.PARTITION_NOT_OWNED;
            case INSTANCE_ID_IN_USE -> Reason.INSTANCE_ID_IN_USE;
            case OFFSETS_PENDING -> Reason.OFFSETS_PENDING;
            case NOT_AUTHENTICATED -> Reason.LOGIN_FAILED;
            case TOPIC_DENIED, GROUP_DENIED, TRANSACTIONAL_ID_DENIED, CLUSTER_DENIED -> Reason.NOT_AUTHORIZED;
            default -> Reason.INTERNAL;
        };
    }
}
