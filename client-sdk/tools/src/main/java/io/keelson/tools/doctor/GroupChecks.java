package io.keelson.tools.doctor;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Admin;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupProgress;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.tools.Amounts;
import io.keelson.tools.Listing;
import io.keelson.tools.WaitingLetters;
import io.keelson.tools.doctor.Finding.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the groups that have stopped reading, or that retention is overtaking. */
public final class GroupChecks {
    /** From this share of its retention on, an unread record is in danger. */
    public static final double ENDANGERED_SHARE = 0.8;

    /** Longer than consumers wait between commits by default. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(6);

    private final Admin admin;
    private final Duration patience;

    GroupChecks(Admin admin, Duration patience) {
        this.admin = admin;
        this.patience = patience;
    }

    /** Leaves out the offsets that a group keeps in topics to which its members no longer subscribe. */
    public static Stream<GroupProgress> followedBy(GroupDescription group) {
        boolean isSettled = group.summary().state() == GroupListing.State.STABLE;
        return group.partitions().stream().filter(progress -> progress.owner().isPresent() || !isSettled);
    }

    List<Finding> run() {
        List<GroupDescription> groups = admin.describeGroups(admin.listGroups().stream()
                .map(GroupListing::groupId)
                .filter(id -> !id.startsWith(WaitingLetters.GROUP_PREFIX))
                .toList());
        List<Finding> findings = new ArrayList<>();
        Map<String, GroupDescription> suspects = new TreeMap<>();
        for (GroupDescription group : groups) {
            addLosses(group, findings);
            List<TopicPartition> waiting = where(group, this::hasWaitedLong);
            if (!waiting.isEmpty() && group.members().isEmpty()) {
                findings.add(idle(group, waiting));
            } else if (!waiting.isEmpty()) {
                suspects.put(group.summary().groupId(), group);
            }
        }
        // One that is far behind and reading is not stuck.
        if (!suspects.isEmpty() && pause()) {
            for (GroupDescription later : admin.describeGroups(suspects.keySet())) {
                stuck(requireNonNull(suspects.get(later.summary().groupId())), later)
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }

    private static void addLosses(GroupDescription group, List<Finding> findings) {
        List<TopicPartition> overtaken = where(group, progress -> progress.overtaken() > 0);
        if (!overtaken.isEmpty()) {
            long count = followedBy(group).mapToLong(GroupProgress::overtaken).sum();
            findings.add(Finding.of(
                            Kind.GROUP_LOST_RECORDS,
                            "Group %s will never read %s of %s."
                                    .formatted(nameOf(group), Amounts.count(count, "offset"), Listing.of(overtaken)),
                            "Retention or a trim has deleted them first. Where transactions write,"
                                    + " some held no record.",
                            "Its consumers go on where auto.offset.reset says. To see where it stands:")
                    .run("group describe -- %s", group.summary().groupId()));
        }
        List<TopicPartition> endangered = where(
                group,
                progress -> progress.log()
                        .filter(log -> log.retentionUsed() >= ENDANGERED_SHARE)
                        .isPresent());
        if (!endangered.isEmpty()) {
            findings.add(Finding.of(
                            Kind.GROUP_LOSING_RECORDS,
                            "Group %s is about to lose records of %s.".formatted(nameOf(group), Listing.of(endangered)),
                            "The oldest that it has not read have used over %s of their retention."
                                    .formatted(Amounts.percent(ENDANGERED_SHARE)),
                            "Start or add consumers. Until they have caught up, and if the disks"
                                    + " have room, keep everything:")
                    .run(
                            "topic alter --config retention.ms=-1 --config retention.bytes=-1 -- %s",
                            endangered.get(0).topic()));
        }
    }

    private static Finding idle(GroupDescription group, List<TopicPartition> waiting) {
        return Finding.of(
                        Kind.GROUP_IDLE,
                        "Group %s is not reading %s.".formatted(nameOf(group), Listing.of(waiting)),
                        "It has no members, and records are waiting.",
                        "Start its consumers. If nobody needs it any more:")
                .run("group delete -- %s", group.summary().groupId());
    }

    private Optional<Finding> stuck(GroupDescription earlier, GroupDescription later) {
        Map<TopicPartition, OptionalLong> offsets = new HashMap<>();
        earlier.partitions().forEach(progress -> offsets.put(progress.topicPartition(), progress.committedOffset()));
        List<GroupProgress> still = followedBy(later)
                .filter(progress -> hasWaitedLong(progress)
                        && progress.committedOffset().equals(offsets.get(progress.topicPartition())))
                .toList();
        return still.stream()
                .findFirst()
                .map(first -> Finding.of(
                                Kind.GROUP_STUCK,
                                "Group %s is stuck in %s."
                                        .formatted(
                                                nameOf(later),
                                                Listing.of(still.stream()
                                                        .map(GroupProgress::topicPartition)
                                                        .toList())),
                                first.owner()
                                        .map(owner -> "Member %s has %s, and does not commit past offset %d."
                                                .formatted(
                                                        UserText.quote(owner.memberId()),
                                                        first.topicPartition(),
                                                        first.committedOffset().orElseThrow()))
                                        .orElse("Its rebalance does not end, so nobody has " + first.topicPartition()
                                                + "."),
                                "Look at its consumers' logs. To see the record that is next:")
                        .run(
                                "consume --partition %s --offset %s --max 1 -- %s",
                                first.topicPartition().partition(),
                                first.committedOffset().orElseThrow(),
                                first.topicPartition().topic()));
    }

    private boolean hasWaitedLong(GroupProgress progress) {
        return progress.log()
                .flatMap(GroupProgress.Log::unreadAge)
                .filter(age -> age.compareTo(patience) > 0)
                .isPresent();
    }

    private boolean pause() {
        try {
            Thread.sleep(Math.min(SECOND_LOOK.toMillis(), patience.toMillis()));
            return true;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static List<TopicPartition> where(GroupDescription group, Predicate<GroupProgress> rule) {
        return followedBy(group).filter(rule).map(GroupProgress::topicPartition).toList();
    }

    private static String nameOf(GroupDescription group) {
        return UserText.quote(group.summary().groupId());
    }
}
