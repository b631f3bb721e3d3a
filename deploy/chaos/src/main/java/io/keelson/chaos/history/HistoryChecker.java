package io.keelson.chaos.history;

import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Judges a finished history, one partition at a time. Every claim that a write is at an offset, whether by a replica, a
 * reader or an acknowledgement, must fit one log, and every replica must hold what clients were told is there, unless
 * clean-up was allowed to remove it.
 */
public final class HistoryChecker {
    private static final String ACKNOWLEDGEMENT = "an acknowledgement";

    private final History history;
    private final Writes writes;
    private final Findings findings;
    private final TopicPartition partition;
    private final List<Witness> replicas;
    private final List<Witness> readers;
    private final List<Witness> witnesses;

    /** The first claim about each offset, and about each write. */
    private final IntTable writeAtOffset = new IntTable();

    private final IntTable offsetOfWrite = new IntTable();

    private HistoryChecker(History history, TopicPartition partition, Findings findings) {
        this.history = history;
        this.writes = history.writes();
        this.findings = findings;
        this.partition = partition;
        this.replicas = witnessesOf(partition, history.replicas());
        this.readers = witnessesOf(partition, history.readers());
        this.witnesses = Stream.concat(replicas.stream(), readers.stream()).toList();
    }

    /** Call this once the faults are healed, the clients have finished and every replica has been added. */
    public static Findings check(History history) {
        Findings findings = history.noticed().copy();
        SortedSet<TopicPartition> partitions = new TreeSet<>(history.writes().partitions());
        history.readers().forEach(reader -> partitions.add(reader.partition()));
        history.replicas().forEach(replica -> partitions.add(replica.partition()));
        for (TopicPartition partition : partitions) {
            HistoryChecker checker = new HistoryChecker(history, partition, findings);
            checker.mergeClaims();
            checker.checkOrder();
            checker.checkWhatIsGone();
            checker.checkReadersFinished();
        }
        long pending = history.writes().count(Outcome.PENDING);
        if (pending > 0) {
            findings.add(Kind.STUCK, () -> pending + " sends never ended");
        }
        return findings;
    }

    private static List<Witness> witnessesOf(TopicPartition partition, List<Witness> all) {
        return all.stream()
                .filter(witness -> witness.partition().equals(partition))
                .toList();
    }

    private IntStream writesHere() {
        return IntStream.range(0, writes.size()).filter(write -> writes.wasSentTo(write, partition));
    }

    private void mergeClaims() {
        for (Witness witness : witnesses) {
            for (int offset = 0; offset < witness.endOffset(); offset++) {
                if (witness.writeAt(offset) != IntTable.ABSENT) {
                    claim(witness.name(), offset, witness.writeAt(offset));
                }
            }
        }
        writesHere()
                .filter(write -> writes.offsetOf(write) >= 0)
                .forEach(write -> claim(ACKNOWLEDGEMENT, writes.offsetOf(write), write));
    }

    private void claim(String source, int offset, int write) {
        int earlier = writeAtOffset.get(offset);
        if (earlier == write) {
            return;
        }
        if (earlier == IntTable.ABSENT) {
            writeAtOffset.set(offset, write);
        } else {
            add(
                    Kind.INCONSISTENT_OFFSET,
                    offset,
                    () -> "%s has %s, but %s has %s"
                            .formatted(
                                    sourceOf(offset, earlier),
                                    writes.describe(earlier),
                                    source,
                                    writes.describe(write)));
        }
        if (!writes.wasSentTo(write, partition)) {
            add(
                    Kind.NEVER_SENT,
                    offset,
                    () -> "%s has %s, which was not sent to this partition".formatted(source, writes.describe(write)));
            return;
        }
        if (writes.outcomeOf(write) == Outcome.REFUSED) {
            add(
                    Kind.REFUSED_BUT_PRESENT,
                    offset,
                    () -> "%s has %s, which was reported as not written".formatted(source, writes.describe(write)));
        }
        int first = offsetOfWrite.get(write);
        if (first == IntTable.ABSENT) {
            offsetOfWrite.set(write, offset);
        } else if (first != offset) {
            add(
                    Kind.DUPLICATE,
                    offset,
                    () -> "%s has %s, which %s has at offset %s"
                            .formatted(source, writes.describe(write), sourceOf(first, write), first));
        }
    }

    private void checkOrder() {
        Map<String, Integer> latestOfWriter = new HashMap<>();
        for (int offset = 0; offset < writeAtOffset.end(); offset++) {
            int write = writeAtOffset.get(offset);
            if (!writes.wasSentTo(write, partition) || offsetOfWrite.get(write) != offset) {
                continue;
            }
            int latest = latestOfWriter.merge(writes.originOf(write).writer(), write, Math::max);
            // A write that was given up may still be on its way, and so may land behind its successors.
            if (latest > write && writes.outcomeOf(write) == Outcome.COMMITTED) {
                add(
                        Kind.REORDERED,
                        offset,
                        () -> "%s stands after the later write %s, at offset %s"
                                .formatted(writes.describe(write), latest, offsetOfWrite.get(latest)));
            }
        }
    }

    private void checkWhatIsGone() {
        IntStream unplaced = writesHere()
                .filter(write ->
                        offsetOfWrite.get(write) == IntTable.ABSENT && writes.outcomeOf(write) != Outcome.REFUSED);
        Survivors survivors = new Survivors(history, partition, writeAtOffset, unplaced, replicas, findings);
        checkNothingLost(survivors);
        survivors.checkKeys();
        readers.forEach(survivors::checkSkipsOf);
        findings.countRemovedTombstones(survivors.removedTombstones());
        history.deletions().check(partition, writeAtOffset, findings);
        long trimOffset = history.allowances().confirmedTrim(partition);
        for (Witness replica : replicas) {
            if (replica.startOffset() < trimOffset) {
                add(
                        Kind.RESURRECTED,
                        replica.startOffset(),
                        () -> "%s starts here, although a trim to offset %s was confirmed"
                                .formatted(replica.name(), trimOffset));
            }
        }
    }

    private void checkNothingLost(Survivors survivors) {
        BitSet read = new BitSet();
        readers.forEach(reader -> read.or(writesOf(reader)));
        List<BitSet> held = replicas.stream().map(this::accountedForBy).toList();
        writesHere()
                .filter(write -> replicas.isEmpty() || !survivors.isCompactable(write))
                .forEach(write -> {
                    boolean isAcknowledged = writes.outcomeOf(write) == Outcome.COMMITTED;
                    boolean isEverywhere = !held.isEmpty() && held.stream().allMatch(replica -> replica.get(write));
                    if ((isAcknowledged || read.get(write)) && !isEverywhere) {
                        add(
                                Kind.LOST,
                                offsetOfWrite.get(write),
                                () -> "%s was %s, but is absent from %s"
                                        .formatted(
                                                writes.describe(write),
                                                isAcknowledged ? "acknowledged" : "read",
                                                lacking(write, held)));
                    }
                });
    }

    /** The writes that the replica holds, and those that are, or for all that is known may be, before its start. */
    private BitSet accountedForBy(Witness replica) {
        BitSet accounted = writesOf(replica);
        if (replica.startOffset() > 0) {
            writesHere()
                    .filter(write -> offsetOfWrite.get(write) < replica.startOffset())
                    .forEach(accounted::set);
        }
        return accounted;
    }

    private void checkReadersFinished() {
        long endOffset = writes.acknowledgedEndOffset(partition);
        for (Witness reader : readers) {
            if (reader.nextOffset() < endOffset) {
                add(
                        Kind.STUCK,
                        reader.nextOffset(),
                        () -> "%s got no further, although offset %s was acknowledged"
                                .formatted(reader.name(), endOffset - 1));
            }
        }
    }

    private BitSet writesOf(Witness witness) {
        BitSet seen = new BitSet();
        IntStream.range(0, witness.endOffset())
                .map(witness::writeAt)
                .filter(write -> write >= 0 && write < writes.size())
                .forEach(seen::set);
        return seen;
    }

    private String lacking(int write, List<BitSet> held) {
        List<String> names = IntStream.range(0, replicas.size())
                .filter(replica -> !held.get(replica).get(write))
                .mapToObj(replica -> replicas.get(replica).name())
                .toList();
        return names.size() == replicas.size() ? "every replica" : String.join(" and ", names);
    }

    private String sourceOf(int offset, int write) {
        return witnesses.stream()
                .filter(witness -> witness.writeAt(offset) == write)
                .map(Witness::name)
                .findFirst()
                .orElse(ACKNOWLEDGEMENT);
    }

    private void add(Kind kind, long offset, Supplier<String> what) {
        findings.add(kind, () -> partition + (offset < 0 ? "" : " offset " + offset) + ": " + what.get());
    }
}
