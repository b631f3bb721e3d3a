package io.keelson.chaos.history;

import io.keelson.client.TopicPartition;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Judges what one partition's replicas and readers lack. Above its start a replica may lack only a record with a later
 * one of the same key, and a tombstone that is due and has outlasted the values before it. So replaying any replica
 * gives the same table.
 */
final class Survivors {
    private final History history;
    private final Writes writes;
    private final Findings findings;
    private final TopicPartition partition;
    private final IntTable writeAtOffset;
    private final List<Witness> replicas;
    private final boolean compacts;
    private final IntTable lastOffsetOfKey = new IntTable();
    /** Keys with a tombstone that may have landed, and been removed, with nobody learning its offset. */
    private final BitSet keysInDoubt = new BitSet();

    /** @param unplaced the writes that may be in the log, at an offset that nobody has named */
    Survivors(
            History history,
            TopicPartition partition,
            IntTable writeAtOffset,
            IntStream unplaced,
            List<Witness> replicas,
            Findings findings) {
        this.history = history;
        this.writes = history.writes();
        this.findings = findings;
        this.partition = partition;
        this.writeAtOffset = writeAtOffset;
        this.replicas = replicas;
        this.compacts = history.allowances().compacts(partition);
        keyedOffsets().forEach(offset -> lastOffsetOfKey.set(contentAt(offset).key(), offset));
        unplaced.mapToObj(writes::contentOf)
                .filter(Content::isTombstone)
                .forEach(tombstone -> keysInDoubt.set(tombstone.key()));
    }

    /** Whether the write is one that compaction may remove, so that {@link #checkKeys} answers for it. */
    boolean isCompactable(int write) {
        return compacts && writes.contentOf(write).hasKey();
    }

    /** Requires each key's last record of every replica, or else that nothing of the key is left. */
    void checkKeys() {
        if (compacts) {
            replicas.forEach(this::checkKeysOf);
        }
    }

    void checkSkipsOf(Witness reader) {
        reader.skippedOffsets()
                .filter(offset -> !mayBeGone(offset))
                .forEach(offset -> add(
                        Anomaly.Kind.SKIP,
                        offset,
                        "%s passed over %s, which compaction may not remove"
                                .formatted(reader.name(), describe(offset))));
    }

    /** How many tombstones were the last of their keys, and are gone from above the start of every replica. */
    long removedTombstones() {
        long startOffset = history.deletions().startOffsetOf(partition);
        return keyedOffsets()
                .filter(offset -> offset >= startOffset && contentAt(offset).isTombstone())
                .filter(offset -> isLast(offset) && !isHeld(offset))
                .count();
    }

    private void checkKeysOf(Witness replica) {
        IntTable lastHeld = new IntTable();
        keyedOffsets().filter(offset -> holds(replica, offset)).forEach(offset -> {
            int earlier = lastHeld.get(contentAt(offset).key());
            if (earlier != IntTable.ABSENT && offset < replica.compactedEndOffset()) {
                add(
                        Anomaly.Kind.STUCK,
                        offset,
                        "%s counts this as compacted, and has the same key at offset %s"
                                .formatted(replica.name(), earlier));
            }
            lastHeld.set(contentAt(offset).key(), offset);
        });
        keyedOffsets()
                .filter(offset -> offset >= replica.startOffset() && isLast(offset) && !holds(replica, offset))
                .forEach(offset -> judgeAbsence(
                        replica, offset, lastHeld.get(contentAt(offset).key())));
    }

    private void judgeAbsence(Witness replica, int offset, int heldOffset) {
        Content last = contentAt(offset);
        boolean mayBeDeleted = keysInDoubt.get(last.key());
        if (heldOffset != IntTable.ABSENT && !contentAt(heldOffset).isTombstone()) {
            add(
                    Anomaly.Kind.RESURRECTED,
                    heldOffset,
                    "%s has %s as the last of key %s, and lacks %s at offset %s"
                            .formatted(replica.name(), describe(heldOffset), last.key(), describe(offset), offset));
        } else if (!last.isTombstone() && (!mayBeDeleted || isHeld(offset))) {
            add(
                    Anomaly.Kind.VANISHED,
                    offset,
                    "%s lacks %s, the last of key %s".formatted(replica.name(), describe(offset), last.key()));
        } else if (!mayBeDeleted && writeAtOffset.get(offset) >= replica.expiredTombstoneWrites()) {
            add(
                    Anomaly.Kind.DELETED_EARLY,
                    offset,
                    "%s lacks %s, a tombstone that was not due".formatted(replica.name(), describe(offset)));
        }
    }

    private boolean mayBeGone(int offset) {
        if (!writes.wasSentTo(writeAtOffset.get(offset), partition)) {
            return true;
        }
        Content content = contentAt(offset);
        return content.hasKey()
                && (!isLast(offset) || content.isTombstone() || (keysInDoubt.get(content.key()) && !isHeld(offset)));
    }

    private IntStream keyedOffsets() {
        return IntStream.range(0, writeAtOffset.end())
                .filter(offset -> writes.wasSentTo(writeAtOffset.get(offset), partition)
                        && contentAt(offset).hasKey());
    }

    private boolean isLast(int offset) {
        return lastOffsetOfKey.get(contentAt(offset).key()) == offset;
    }

    private boolean isHeld(int offset) {
        return replicas.stream().anyMatch(replica -> holds(replica, offset));
    }

    private boolean holds(Witness replica, int offset) {
        return replica.writeAt(offset) == writeAtOffset.get(offset);
    }

    private Content contentAt(int offset) {
        return writes.contentOf(writeAtOffset.get(offset));
    }

    private String describe(int offset) {
        return writes.describe(writeAtOffset.get(offset));
    }

    private void add(Anomaly.Kind kind, int offset, String what) {
        findings.add(kind, () -> partition + " offset " + offset + ": " + what);
    }
}
