package io.keelson.coordinator.group;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.coordinator.journal.Allowance;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ClassicMemberRecord;
import io.keelson.proto.peer.v1.GroupRecord;
import io.keelson.proto.peer.v1.GroupRecordKey;
import io.keelson.proto.peer.v1.MemberRecord;
import io.keelson.proto.peer.v1.OffsetRecord;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.NodeSettings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The groups of one partition, as its records have them, and the way to put each kind of record. */
final class GroupTable {
    private static final int GROUP_BYTES = 600;
    private static final int OFFSET_BYTES = 180;

    private final Journal journal;
    private final Clocks clocks;
    private final Allowance allowance;

    /** Pending offsets come and go with every transaction, so they have room of their own. */
    private final Allowance pendingAllowance;

    private final BiConsumer<Group, Member> onMemberChanged;
    private final SortedMap<String, Group> groups = new TreeMap<>();
    private final Set<Group> withMembers = new LinkedHashSet<>();
    private final Set<Group> withClassicMembers = new LinkedHashSet<>();
    private final Set<Group> withPending = new LinkedHashSet<>();

    GroupTable(Journal journal, Surroundings around, BiConsumer<Group, Member> onMemberChanged) {
        this.journal = journal;
        this.clocks = around.clocks();
        this.allowance = new Allowance(around.settings(), NodeSettings.GROUP_COORDINATOR_MAX_BYTES);
        this.pendingAllowance = new Allowance(around.settings(), NodeSettings.GROUP_COORDINATOR_MAX_BYTES);
        this.onMemberChanged = onMemberChanged;
    }

    static long weightOf(@Nullable OffsetRecord offset) {
        return offset == null ? 0 : OFFSET_BYTES + 2L * offset.getMetadata().length();
    }

    int size() {
        return groups.size();
    }

    Optional<Group> find(String name) {
        return Optional.ofNullable(groups.get(name));
    }

    /** The group, or one with nothing in it that is not in the table. */
    Group orBlank(String name) {
        return find(name).orElseGet(() -> new Group(name));
    }

    /** @throws RefusedException if there is none */
    Group named(String name) {
        return find(name)
                .orElseThrow(() -> Replies.refuse(
                        ErrorCode.UNKNOWN_GROUP,
                        "There is no group %s. `keelson group list` shows those that exist.",
                        UserText.quote(name)));
    }

    /** These four are copies, so the caller may change the groups as it goes. */
    List<Group> all() {
        return List.copyOf(groups.values());
    }

    List<Group> withMembers() {
        return List.copyOf(withMembers);
    }

    List<Group> withClassicMembers() {
        return List.copyOf(withClassicMembers);
    }

    List<Group> withPending() {
        return List.copyOf(withPending);
    }

    /** @throws RefusedException if the group, which may be new, cannot grow by this much */
    void requireRoom(String name, long bytes) {
        boolean isNew = !groups.containsKey(name);
        allowance.require(bytes + (isNew ? GROUP_BYTES : 0), isNew);
    }

    /** The same for a member that is not yet in it, which must leave room for those that are to grow. */
    void requireRoomForNewcomer(String name, long bytes) {
        allowance.require(bytes + (groups.containsKey(name) ? 0 : GROUP_BYTES), true);
    }

    /** @throws RefusedException if pending offsets cannot grow by this much */
    void requirePendingRoom(long bytes) {
        pendingAllowance.require(bytes, true);
    }

    /** The group, which is given a record if it has none. */
    Group establish(String name) {
        if (find(name).flatMap(group -> group.stored).isEmpty()) {
            journal.put(key(name).build(), GroupRecord.getDefaultInstance());
        }
        return named(name);
    }

    /** An epoch that no member of the group has had. */
    int nextEpoch(Group group) {
        int epoch = group.record().getEpoch() + 1;
        put(group, group.record().toBuilder().setEpoch(epoch).build());
        return epoch;
    }

    /** The retention of its offsets counts from now, if it has no members left. */
    void noteDeparture(Group group) {
        put(
                group,
                group.record().toBuilder().setLeftMillis(clocks.stampMillis()).build());
    }

    void put(Group group, @Nullable GroupRecord record) {
        journal.put(key(group.name).build(), record);
    }

    void putMember(Group group, String memberId, @Nullable MemberRecord record) {
        journal.put(key(group.name).setMemberId(memberId).build(), record);
    }

    void putClassicMember(Group group, String memberId, @Nullable ClassicMemberRecord record) {
        journal.put(key(group.name).setClassicMemberId(memberId).build(), record);
    }

    void putOffset(Group group, PartitionId partition, @Nullable OffsetRecord record) {
        journal.put(key(group.name).setOffset(partition.toProto()).build(), record);
    }

    void putPending(Group group, Group.Pending pending, @Nullable OffsetRecord record) {
        journal.put(key(group.name).setPending(pending.toProto()).build(), record);
    }

    void replay(GroupRecordKey key, @Nullable ByteString value) throws InvalidProtocolBufferException {
        Group group = groups.get(key.getGroup());
        if (group == null) {
            group = new Group(key.getGroup());
            groups.put(group.name, group);
            allowance.add(GROUP_BYTES);
        }
        switch (key.getPartCase()) {
            case MEMBER_ID -> replayMember(group, key.getMemberId(), value);
            case CLASSIC_MEMBER_ID -> replayClassicMember(group.classic, key.getClassicMemberId(), value);
            case OFFSET -> allowance.add(replayOffset(group.offsets, PartitionId.from(key.getOffset()), value));
            case PENDING ->
                pendingAllowance.add(replayOffset(group.pending, Group.Pending.from(key.getPending()), value));
            case PART_NOT_SET -> replayGroup(group, value);
        }
        include(withMembers, group, !group.members.isEmpty());
        include(withClassicMembers, group, !group.classic.members.isEmpty());
        include(withPending, group, !group.pending.isEmpty());
        if (group.stored.isEmpty() && group.holdsNothing()) {
            groups.remove(group.name);
            allowance.add(-GROUP_BYTES);
        }
    }

    private void replayGroup(Group group, @Nullable ByteString value) throws InvalidProtocolBufferException {
        allowance.add(-4L * group.record().getSerializedSize());
        group.stored = value == null ? Optional.empty() : Optional.of(GroupRecord.parseFrom(value));
        allowance.add(4L * group.record().getSerializedSize());
    }

    private void replayMember(Group group, String id, @Nullable ByteString value)
            throws InvalidProtocolBufferException {
        Member member = group.members.remove(id);
        if (member == null) {
            member = new Member(id, clocks.awakeMillis());
        } else {
            allowance.add(-Member.weightOf(member.record()));
        }
        Enrolment before = member.enrolment();
        if (value != null) {
            member.replay(MemberRecord.parseFrom(value), clocks.awakeMillis());
            group.members.put(id, member);
            allowance.add(Member.weightOf(member.record()));
        }
        if (value == null || !member.enrolment().equals(before)) {
            group.plan = null;
        }
        onMemberChanged.accept(group, member);
    }

    private void replayClassicMember(ClassicGroup classic, String id, @Nullable ByteString value)
            throws InvalidProtocolBufferException {
        ClassicMember member = classic.members.remove(id);
        if (member == null) {
            member = new ClassicMember(id, clocks.awakeMillis());
        } else {
            allowance.add(-ClassicMember.weightOf(member.record()));
        }
        if (value != null) {
            member.replay(ClassicMemberRecord.parseFrom(value));
            classic.members.put(id, member);
            allowance.add(ClassicMember.weightOf(member.record()));
        }
    }

    /** Returns by how much the offsets have grown. */
    private static <K> long replayOffset(Map<K, OffsetRecord> offsets, K key, @Nullable ByteString value)
            throws InvalidProtocolBufferException {
        OffsetRecord record = value == null ? null : OffsetRecord.parseFrom(value);
        return weightOf(record) - weightOf(record == null ? offsets.remove(key) : offsets.put(key, record));
    }

    private static void include(Set<Group> groups, Group group, boolean belongs) {
        if (belongs) {
            groups.add(group);
        } else {
            groups.remove(group);
        }
    }

    private static GroupRecordKey.Builder key(String group) {
        return GroupRecordKey.newBuilder().setGroup(group);
    }
}
