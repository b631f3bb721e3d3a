package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * A request to move a group's offsets. It covers the partitions that have one, unless it is given others. Immutable.
 */
public final class GroupSeek {
    /** Where the offsets go. */
    public enum Target {
        EARLIEST,
        /** The last stable offset, so that the group does not start in the middle of a transaction. */
        LATEST,
        OFFSET,
        /** The first record at or after a time, or the end if there is none. */
        TIME
    }

    private final String groupId;
    private final Target target;
    private final long value;
    private final List<TopicPartition> partitions;
    private final boolean isDryRun;

    private GroupSeek(String groupId, Target target, long value, List<TopicPartition> partitions, boolean isDryRun) {
        this.groupId = requireNonNull(groupId, "groupId");
        this.target = target;
        this.value = value;
        this.partitions = partitions;
        this.isDryRun = isDryRun;
    }

    public static GroupSeek toEarliest(String groupId) {
        return new GroupSeek(groupId, Target.EARLIEST, 0, List.of(), false);
    }

    public static GroupSeek toLatest(String groupId) {
        return new GroupSeek(groupId, Target.LATEST, 0, List.of(), false);
    }

    /** The offset must be in the log of every partition that is moved. */
    public static GroupSeek toOffset(String groupId, long offset) {
        return new GroupSeek(groupId, Target.OFFSET, offset, List.of(), false);
    }

    public static GroupSeek toTime(String groupId, Instant time) {
        return new GroupSeek(groupId, Target.TIME, time.toEpochMilli(), List.of(), false);
    }

    /** Moves just these, whether or not the group has read them, or exists. */
    public GroupSeek in(Collection<TopicPartition> chosen) {
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("Name at least one partition.");
        }
        return new GroupSeek(groupId, target, value, List.copyOf(chosen), isDryRun);
    }

    /** Makes every check and finds the offsets, and changes nothing. */
    public GroupSeek dryRun() {
        return new GroupSeek(groupId, target, value, partitions, true);
    }

    public String groupId() {
        return groupId;
    }

    public Target target() {
        return target;
    }

    /** The offset, or the time in milliseconds since 1970. */
    public long value() {
        return value;
    }

    /** Empty for those that the group has an offset for. */
    public List<TopicPartition> partitions() {
        return partitions;
    }

    public boolean isDryRun() {
        return isDryRun;
    }
}
