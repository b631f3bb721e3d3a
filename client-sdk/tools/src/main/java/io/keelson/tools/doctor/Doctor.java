package io.keelson.tools.doctor;

import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.TopicDescription;
import io.keelson.settings.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Examines a cluster through an admin client, and changes nothing. It sees only what that client may see. */
public final class Doctor {
    public static final Duration DEFAULT_PATIENCE = Duration.ofMinutes(5);

    /** Of each kind. One cause often has many victims. */
    private static final int MAX_FINDINGS = 10;

    private final Admin admin;
    private final Duration patience;
    private final List<Finding> findings = new ArrayList<>();

    private Doctor(Admin admin, Duration patience) {
        this.admin = admin;
        this.patience = patience;
    }

    /**
     * Lists what is wrong, the worst first.
     *
     * @param patience how long a record may stay unread, or a transaction open, before that counts
     * @throws KeelsonException if the cluster cannot be described at all
     */
    public static List<Finding> examine(Admin admin, Duration patience) {
        return new Doctor(admin, patience).run();
    }

    private List<Finding> run() {
        List<TopicDescription> topics =
                admin.describeAllTopics(List.of(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE.name()));
        // The nodes are read last: one that died meanwhile must not pass for up.
        Chart chart = new Chart(admin.describeCluster(), topics);
        findings.addAll(NodeChecks.ofMembers(chart));
        findings.addAll(PartitionChecks.of(chart));
        findings.addAll(SettingChecks.of(chart));
        check("the disks", () -> NodeChecks.ofDisks(chart, admin.describeActivity()));
        // Without a quorum or a coordinator these would only time out, and the cause has been named.
        if (chart.hasQuorum()) {
            check("clean-up", () -> LogChecks.ofCleanup(admin.describeStorage(chart.partitions(chart::isLed))));
        }
        if (chart.hasQuorum() && chart.hasCoordinators()) {
            check("the groups", () -> new GroupChecks(admin, patience).run());
            check("the transactions", () -> LogChecks.ofTransactions(admin, patience));
        } else {
            findings.add(unchecked("groups and transactions", "Their coordinators are out of service."));
        }
        return findings.stream()
                .collect(Collectors.groupingBy(Finding::kind, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(Doctor::shortened)
                .toList();
    }

    private void check(String subject, Supplier<List<Finding>> check) {
        try {
            findings.addAll(check.get());
        } catch (KeelsonException failure) {
            findings.add(unchecked(subject, failure.getMessage()));
        }
    }

    private static Finding unchecked(String subject, String why) {
        return Finding.of(
                Finding.Kind.UNCHECKED,
                "The doctor could not look at " + subject + ".",
                why,
                "Mend that, and ask again.");
    }

    private static Stream<Finding> shortened(List<Finding> ofOneKind) {
        Finding first = ofOneKind.get(0);
        Finding rest = Finding.of(
                first.kind(),
                "There are %d more of this kind.".formatted(ofOneKind.size() - MAX_FINDINGS),
                "Only the first %d are shown.".formatted(MAX_FINDINGS),
                "Mend those, and ask again.");
        return ofOneKind.size() <= MAX_FINDINGS
                ? ofOneKind.stream()
                : Stream.concat(ofOneKind.stream().limit(MAX_FINDINGS), Stream.of(rest));
    }
}
