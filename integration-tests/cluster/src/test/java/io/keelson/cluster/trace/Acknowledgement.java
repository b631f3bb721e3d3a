package io.keelson.cluster.trace;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.v1.ProduceResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A message in which a node vouches for a fact, and when the write that sent it began. */
public record Acknowledgement(Kind kind, int nodeId, String fact, long sentMicros) {
    /** Who is told what. */
    public enum Kind {
        TO_CLIENT,
        TO_PARTITION_LEADER,
        RAFT_VOTE,
        RAFT_APPEND
    }

    /**
     * Tells messages apart by their shape, since a trace of writes does not show which method a stream serves. A
     * cumulative acknowledgement gives one for each thing that it covers.
     *
     * @param ledPartition the one partition that the node leads
     */
    static List<Acknowledgement> in(ByteString message, int nodeId, int ledPartition, long sentMicros) {
        List<Acknowledgement> found = new ArrayList<>();
        BiConsumer<Kind, String> add = (kind, fact) -> found.add(new Acknowledgement(kind, nodeId, fact, sentMicros));
        parse(ProduceResponse.parser(), message)
                .flatMap(response -> response.getResultsList().stream())
                .filter(result -> result.hasBaseOffset() && isWhollyKnown(result))
                .forEach(result -> add.accept(Kind.TO_CLIENT, Facts.record(ledPartition, result.getBaseOffset())));
        parse(FollowerFrame.parser(), message)
                .flatMap(frame -> frame.getMessagesList().stream())
                .filter(report -> report.getRound().hasPartition() && isWhollyKnown(report))
                .forEach(report -> LongStream.range(0, report.getSyncedEndOffset())
                        .forEach(offset -> add.accept(
                                Kind.TO_PARTITION_LEADER,
                                Facts.record(report.getRound().getPartition().getPartition(), offset))));
        parse(ControlMessage.parser(), message).map(ControlMessage::getRaft).forEach(raft -> {
            if (raft.getVoteReply().getGranted() && !raft.getVoteReply().getPreVote()) {
                add.accept(Kind.RAFT_VOTE, Facts.vote(raft.getTerm()));
            }
            LongStream.rangeClosed(1, raft.getAppendAck().getSyncedIndex())
                    .forEach(index -> add.accept(Kind.RAFT_APPEND, Facts.entry(index)));
        });
        return found;
    }

    private static <T extends Message> Stream<T> parse(Parser<T> parser, ByteString message) {
        try {
            return Stream.of(parser.parseFrom(message)).filter(Acknowledgement::isWhollyKnown);
        } catch (InvalidProtocolBufferException ofAnotherType) {
            return Stream.empty();
        }
    }

    private static boolean isWhollyKnown(Message message) {
        return message.getUnknownFields().asMap().isEmpty();
    }
}
