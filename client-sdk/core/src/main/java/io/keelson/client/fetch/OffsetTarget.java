package io.keelson.client.fetch;

import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.OffsetQuery;

/** A place in a log that only its leader can turn into an offset. */
public record OffsetTarget(Kind kind, long timestampMillis) {
    public static final OffsetTarget BEGINNING = new OffsetTarget(Kind.BEGINNING, 0);
    public static final OffsetTarget END = new OffsetTarget(Kind.END, 0);

    /** The end, or else a lower bound of it, if the leader cannot vouch for the end soon. */
    public static final OffsetTarget KNOWN_END = new OffsetTarget(Kind.KNOWN_END, 0);

    /** Which of the constants, or a time. */
    public enum Kind {
        BEGINNING,
        END,
        KNOWN_END,
        TIME
    }

    public static OffsetTarget time(long timestampMillis) {
        return new OffsetTarget(Kind.TIME, timestampMillis);
    }

    OffsetQuery queryIn(PartitionId partition, Isolation isolation) {
        OffsetQuery.Builder query =
                OffsetQuery.newBuilder().setPartition(partition.toProto()).setIsolation(isolation);
        return switch (kind) {
            case BEGINNING -> query.setBound(OffsetQuery.Bound.EARLIEST).build();
            case END, KNOWN_END -> query.setBound(OffsetQuery.Bound.LATEST).build();
            case TIME -> query.setTimestampMillis(timestampMillis).build();
        };
    }
}
