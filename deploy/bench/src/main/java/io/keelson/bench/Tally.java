package io.keelson.bench;

import java.util.zip.CRC32C;

/**
 * Sums up values in a way that their order does not change, so that what was read can be held against what was sent.
 */
public final class Tally {
    private long records;
    private long bytes;
    private long checksums;

    static long checksumOf(byte[] value) {
        CRC32C checksum = new CRC32C();
        checksum.update(value);
        return checksum.getValue();
    }

    public long records() {
        return records;
    }

    public long bytes() {
        return bytes;
    }

    void add(int sizeBytes, long checksum) {
        records++;
        bytes += sizeBytes;
        checksums += checksum;
    }

    /** @throws BenchException unless these are the values that were sent */
    void requireSameAs(Tally sent) {
        if (records != sent.records || bytes != sent.bytes || checksums != sent.checksums) {
            throw new BenchException(
                    ("What was read back is not what was written: %s, against %s. Check that nothing else"
                                    + " writes to the topic, and that acks is all.")
                            .formatted(this, sent));
        }
    }

    @Override
    public String toString() {
        return "%d records of %d bytes with the checksum %x".formatted(records, bytes, checksums);
    }
}
