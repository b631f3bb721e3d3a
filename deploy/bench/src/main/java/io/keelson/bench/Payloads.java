package io.keelson.bench;

import static io.keelson.model.Invariant.check;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The values that a workload writes, over and over. */
public final class Payloads {
    /** No batch is this large, so no codec finds the repeats. */
    private static final int RANDOM_BYTES = 16 << 20;

    private static final int MAX_RANDOM_VALUES = 1 << 17;

    private final byte[][] values;
    private final long[] checksums;

    private Payloads(List<byte[]> values) {
        this.values = values.toArray(byte[][]::new);
        this.checksums = values.stream().mapToLong(Tally::checksumOf).toArray();
    }

    /** Requires at least one. */
    public static Payloads of(List<byte[]> values) {
        check(!values.isEmpty(), "a workload has a value", "Payloads");
        return new Payloads(values);
    }

    /** Values of one size that no codec can shrink. */
    public static Payloads random(int sizeBytes) {
        SplittableRandom random = new SplittableRandom(sizeBytes);
        List<byte[]> values = new ArrayList<>();
        do {
            byte[] value = new byte[sizeBytes];
            random.nextBytes(value);
            values.add(value);
        } while ((long) values.size() * sizeBytes < RANDOM_BYTES && values.size() < MAX_RANDOM_VALUES);
        return new Payloads(values);
    }

    public double meanSizeBytes() {
        return Stream.of(values).mapToInt(value -> value.length).average().orElseThrow();
    }

    /** The value that follows those in the tally, which it joins. */
    byte[] next(Tally sent) {
        int index = (int) (sent.records() % values.length);
        sent.add(values[index].length, checksums[index]);
        return values[index];
    }
}
