package io.keelson.model;

import io.keelson.proto.v1.Id;
import java.util.HexFormat;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** Tells a topic from any earlier or later one of the same name. Its text is 32 hexadecimal digits. */
public record TopicId(long high, long low) implements Comparable<TopicId> {
    public static final int TEXT_LENGTH = 32;

    public static TopicId random(RandomGenerator random) {
        return new TopicId(random.nextLong(), random.nextLong());
    }

    public static TopicId from(Id id) {
        return new TopicId(id.getHigh(), id.getLow());
    }

    /** Reads what {@link #toString} wrote; empty for any other text. */
    public static Optional<TopicId> parse(String text) {
        if (text.length() != TEXT_LENGTH || !text.chars().allMatch(HexFormat::isHexDigit)) {
            return Optional.empty();
        }
        return Optional.of(
                new TopicId(HexFormat.fromHexDigitsToLong(text, 0, 16), HexFormat.fromHexDigitsToLong(text, 16, 32)));
    }

    public Id toProto() {
        return Id.newBuilder().setHigh(high).setLow(low).build();
    }

    @Override
    public int compareTo(TopicId other) {
        return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
