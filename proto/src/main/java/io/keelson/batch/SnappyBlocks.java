package io.keelson.batch;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.xerial.snappy.Snappy;

/**
 * Reads both forms of snappy: one raw block, as librdkafka writes, and a header with length-prefixed blocks, as Java
 * clients write. The library's own stream would allocate whatever size a block claims to have.
 */
final class SnappyBlocks {
    private static final byte[] MAGIC = {(byte) 0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0};
    private static final int HEADER_BYTES = 16;

    private SnappyBlocks() {}

    static InputStream decode(byte[] packed) throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        if (packed.length < HEADER_BYTES || !Arrays.equals(packed, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            decodeBlock(packed, 0, packed.length, plain);
        } else {
            ByteBuffer blocks = ByteBuffer.wrap(packed).position(HEADER_BYTES);
            while (blocks.hasRemaining()) {
                int length = blocks.getInt();
                decodeBlock(
                        packed, Objects.checkFromIndexSize(blocks.position(), length, packed.length), length, plain);
                blocks.position(blocks.position() + length);
            }
        }
        return new ByteArrayInputStream(plain.toByteArray());
    }

    private static void decodeBlock(byte[] packed, int from, int length, ByteArrayOutputStream plain)
            throws IOException {
        int claimedBytes = Snappy.uncompressedLength(packed, from, length);
        Compression.requireWithinLimit(plain.size() + Integer.toUnsignedLong(claimedBytes));
        byte[] block = new byte[claimedBytes];
        plain.write(block, 0, Snappy.uncompress(packed, from, length, block, 0));
    }
}
