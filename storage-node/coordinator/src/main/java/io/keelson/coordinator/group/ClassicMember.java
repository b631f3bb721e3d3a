package io.keelson.coordinator.group;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.ClassicEnrolment;
import io.keelson.proto.peer.v1.ClassicMemberRecord;
import io.keelson.proto.peer.v1.ClassicProtocol;
import java.util.List;

/** One member of a classic group: its record, and what only this coordinator knows of it. */
final class ClassicMember {
    private static final int OVERHEAD_BYTES = 1000;
    private static final int PROTOCOL_BYTES = 150;

    private final String id;
    private ClassicMemberRecord record = ClassicMemberRecord.getDefaultInstance();
    private long heardMillis;

    /** It is part of the present generation, and has yet to ask for its assignment. */
    boolean owesSync;

    ClassicMember(String id, long nowMillis) {
        this.id = id;
        this.heardMillis = nowMillis;
    }

    static long weightOf(ClassicMemberRecord record) {
        return OVERHEAD_BYTES
                + record.getSerializedSize()
                + (long) PROTOCOL_BYTES * record.getEnrolment().getProtocolsCount();
    }

    String id() {
        return id;
    }

    ClassicMemberRecord record() {
        return record;
    }

    ClassicEnrolment enrolment() {
        return record.getEnrolment();
    }

    boolean isStatic() {
        return !enrolment().getInstanceId().isEmpty();
    }

    /** The one that it likes best comes first. */
    List<String> protocols() {
        return enrolment().getProtocolsList().stream()
                .map(ClassicProtocol::getName)
                .toList();
    }

    ByteString metadataFor(String protocol) {
        return enrolment().getProtocolsList().stream()
                .filter(offered -> offered.getName().equals(protocol))
                .map(ClassicProtocol::getMetadata)
                .findFirst()
                .orElse(ByteString.EMPTY);
    }

    void replay(ClassicMemberRecord next) {
        record = next;
    }

    /** Its session runs from this time, unless it already runs from a later one. */
    void onHeard(long millis) {
        heardMillis = Math.max(heardMillis, millis);
    }

    boolean isSilent(long nowMillis) {
        return nowMillis - heardMillis > enrolment().getSessionTimeoutMillis();
    }
}
