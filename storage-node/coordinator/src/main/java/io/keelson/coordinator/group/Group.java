package io.keelson.coordinator.group;

import io.keelson.model.PartitionId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.GroupRecord;
import io.keelson.proto.peer.v1.OffsetRecord;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.GroupKind;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.PendingOffset;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One group. Only {@link GroupTable} changes what is durable in it. It exists while it has any record. */
final class Group {
    /** Names an offset that awaits the end of its transaction. */
    record Pending(long producerId, int producerEpoch, PartitionId partition) {
        static Pending from(PendingOffset key) {
            return new Pending(key.getProducerId(), key.getProducerEpoch(), PartitionId.from(key.getPartition()));
        }

        PendingOffset toProto() {
            return PendingOffset.newBuilder()
                    .setProducerId(producerId)
                    .setProducerEpoch(producerEpoch)
                    .setPartition(partition.toProto())
                    .build();
        }

        boolean isOf(long id, int epoch) {
            return producerId == id && producerEpoch == epoch;
        }
    }

    final String name;
    final NavigableMap<String, Member> members = new TreeMap<>();
    final NavigableMap<PartitionId, OffsetRecord> offsets = new TreeMap<>();
    final Map<Pending, OffsetRecord> pending = new LinkedHashMap<>();

    /** It has no members while {@link #members} has any. */
    final ClassicGroup classic = new ClassicGroup(this);

    Optional<GroupRecord> stored = Optional.empty();

    /** What each member is to own. It is planned anew, from what they do own, when members or topics change. */
    @Nullable
    Map<String, Set<PartitionId>> plan;

    /** The partition numbers that each member is to keep copies of, if the latest plan was for members with state. */
    Optional<Map<String, List<Integer>>> standbys = Optional.empty();

    /** No partition is handed out before this time. */
    long notBeforeMillis;

    Group(String name) {
        this.name = name;
    }

    GroupRecord record() {
        return stored.orElse(GroupRecord.getDefaultInstance());
    }

    GroupKind kind() {
        if (record().hasClassic()) {
            return GroupKind.CLASSIC;
        }
        return record().getEpoch() > 0 ? GroupKind.ASSIGNED : GroupKind.OFFSETS_ONLY;
    }

    /** How many members it has, of either kind. */
    int size() {
        return members.size() + classic.members.size();
    }

    Optional<Member> withInstance(String instanceId) {
        return instanceId.isEmpty()
                ? Optional.empty()
                : members.values().stream()
                        .filter(member -> member.enrolment().getInstanceId().equals(instanceId))
                        .findFirst();
    }

    boolean holdsNothing() {
        return size() == 0 && offsets.isEmpty() && pending.isEmpty();
    }

    /** Of all that its records name. */
    int highestEpoch() {
        IntStream ofOffsets = Stream.concat(offsets.values().stream(), pending.values().stream())
                .mapToInt(OffsetRecord::getGrantEpoch);
        return IntStream.concat(members.values().stream().mapToInt(Member::epoch), ofOffsets)
                .reduce(record().getEpoch(), Math::max);
    }

    boolean isOwned(PartitionId partition) {
        return members.values().stream()
                .anyMatch(member -> member.grants().all().contains(partition));
    }

    boolean hasOneOwnerForEach() {
        Set<PartitionId> owned = new HashSet<>();
        return members.values().stream()
                .flatMap(member -> member.grants().all().stream())
                .allMatch(owned::add);
    }

    /** The one that most members name. */
    Assignor assignor() {
        long forRange = members.values().stream()
                .filter(member -> member.enrolment().getAssignor() == Assignor.RANGE)
                .count();
        return 2 * forRange > members.size() ? Assignor.RANGE : Assignor.UNIFORM;
    }

    boolean isSettled(Member member) {
        Set<PartitionId> owned = member.grants().all();
        return plan != null
                && owned.equals(plan.get(member.id()))
                && member.grants().kept().all().size() == owned.size();
    }

    GroupState state() {
        if (members.isEmpty()) {
            return classic.state();
        }
        return members.values().stream().allMatch(this::isSettled) ? GroupState.STABLE : GroupState.REBALANCING;
    }

    @Override
    public String toString() {
        return "group " + UserText.quote(name);
    }
}
