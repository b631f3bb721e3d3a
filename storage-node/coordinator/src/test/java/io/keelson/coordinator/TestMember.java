package io.keelson.coordinator;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.TopicPartitions;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** A consumer that gives a partition up as soon as it hears that it should. */
final class TestMember {
    final String id;
    final SortedSet<PartitionId> owned = new TreeSet<>();
    Enrolment enrolment;
    int epoch;

    private final Seat seat;
    private final String group;

    TestMember(Seat seat, String group, String id, Enrolment enrolment) {
        this.seat = seat;
        this.group = group;
        this.id = id;
        this.enrolment = enrolment;
    }

    static SortedSet<PartitionId> partitionsIn(List<TopicPartitions> topics) {
        SortedSet<PartitionId> partitions = new TreeSet<>();
        topics.forEach(topic -> topic.getPartitionsList()
                .forEach(index -> partitions.add(new PartitionId(TopicId.from(topic.getTopicId()), index))));
        return partitions;
    }

    HeartbeatRequest.Builder heartbeat() {
        HeartbeatRequest.Builder request = HeartbeatRequest.newBuilder()
                .setGroup(group)
                .setMemberId(id)
                .setMemberEpoch(epoch)
                .setEnrolment(enrolment);
        owned.forEach(partition -> request.addOwnedBuilder()
                .setTopicId(partition.topic().toProto())
                .addPartitions(partition.index()));
        return request;
    }

    /** Takes no notice of the answer. */
    Reply send(HeartbeatRequest.Builder request) {
        return seat.ask(Stage.call().setHeartbeat(request));
    }

    Reply beat() {
        Reply reply = send(heartbeat());
        if (reply.error() == null) {
            epoch = reply.get().getHeartbeat().getMemberEpoch();
            owned.clear();
            owned.addAll(partitionsIn(reply.get().getHeartbeat().getAssignmentList()));
        }
        return reply;
    }

    void depart(Departure departure) {
        send(heartbeat().setDeparture(departure)).get();
    }
}
