package io.keelson.coordinator.group;

import io.keelson.proto.peer.v1.Grant;
import io.keelson.proto.peer.v1.MemberRecord;
import io.keelson.proto.v1.Enrolment;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One member of a group: its record, and the deadlines that only this coordinator knows of. */
final class Member {
    private static final int OVERHEAD_BYTES = 1000;

    /** What it takes to hold a partition, and to plan for it. */
    static final int GRANT_BYTES = 150;

    /** How long a coordinator that has been replaced can go on renewing sessions. */
    static final int DEPOSED_MILLIS = 2000;

    private final String id;

    /** When this coordinator first knew of each revocation that the member has yet to carry out, by its epoch. */
    private final SortedMap<Integer, Long> revokedMillis = new TreeMap<>();

    private MemberRecord record = MemberRecord.getDefaultInstance();
    private Grants grants = Grants.NONE;
    private long heardMillis;
    private long lastForeignRenewalMillis = Long.MIN_VALUE;
    private int inheritedEpoch;
    private boolean hasSuccessor;

    /** Of a Kafka consumer: the highest epoch that it has sent to this coordinator. */
    int heardEpoch;

    /** Of a Kafka consumer: whether this coordinator has had it say again what it owns. */
    boolean wasAskedToReport;

    Member(String id, long nowMillis) {
        this.id = id;
        this.heardMillis = nowMillis;
    }

    static long weightOf(MemberRecord record) {
        int partitions = record.getGrantsList().stream()
                .mapToInt(Grant::getPartitionsCount)
                .sum();
        return OVERHEAD_BYTES + 4L * record.getSerializedSize() + (long) GRANT_BYTES * partitions;
    }

    /** Of a member that owns nothing. */
    static long weightOf(Enrolment enrolment) {
        return OVERHEAD_BYTES + 4L * enrolment.getSerializedSize();
    }

    String id() {
        return id;
    }

    MemberRecord record() {
        return record;
    }

    Enrolment enrolment() {
        return record.getEnrolment();
    }

    int epoch() {
        return record.getEpoch();
    }

    Grants grants() {
        return grants;
    }

    boolean isAway() {
        return record.getAway();
    }

    /** Its record with other grants. */
    MemberRecord.Builder with(Grants next) {
        return record.toBuilder().clearGrants().addAllGrants(next.encode());
    }

    void replay(MemberRecord next, long nowMillis) {
        record = next;
        grants = Grants.decode(next.getGrantsList());
        Set<Integer> revocations = next.getGrantsList().stream()
                .map(Grant::getRevokedEpoch)
                .filter(epoch -> epoch != 0)
                .collect(Collectors.toSet());
        revokedMillis.keySet().retainAll(revocations);
        revocations.forEach(epoch -> revokedMillis.putIfAbsent(epoch, nowMillis));
    }

    void onTakeover(long nowMillis) {
        lastForeignRenewalMillis = nowMillis + DEPOSED_MILLIS;
        inheritedEpoch = epoch();
    }

    /** The latest of its epochs that an earlier coordinator gave it, or 0. */
    int inheritedEpoch() {
        return inheritedEpoch;
    }

    void onHeard(long nowMillis) {
        heardMillis = nowMillis;
        hasSuccessor = false;
    }

    /** Another member has asked for its instance id. */
    void onSuccessor() {
        hasSuccessor = true;
    }

    boolean hasSuccessor() {
        return hasSuccessor;
    }

    /** Why its time is up, if it is. */
    Optional<String> lapse(long nowMillis) {
        if (nowMillis <= lastForeignRenewalMillis + enrolment().getSessionTimeoutMillis()) {
            return Optional.empty();
        }
        if (nowMillis - heardMillis > enrolment().getSessionTimeoutMillis()) {
            return Optional.of("it was silent for session.timeout.ms");
        }
        // One that is cut off has not heard of the revocation, and reads on until its session would end.
        int graceMillis =
                Math.max(enrolment().getRebalanceTimeoutMillis(), enrolment().getSessionTimeoutMillis());
        boolean clings = revokedMillis.values().stream().anyMatch(sinceMillis -> nowMillis - sinceMillis > graceMillis);
        return clings ? Optional.of("it did not give up a partition within max.poll.interval.ms") : Optional.empty();
    }
}
