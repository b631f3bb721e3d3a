package io.keelson.log.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** A file of a {@link MemoryDisk}: what a reader sees, what the platter holds, and the changes between the two. */
final class MemoryFile implements MemoryDisk.Node {
    private sealed interface Change {}

    private record Write(int position, byte[] bytes) implements Change {}

    private record Cut(int size) implements Change {}

    /** The size that a write gave the file, without its bytes. */
    private record Growth(int size) implements Change {}

    /** Zero beyond its size. */
    private static final class Content {
        private byte[] bytes = new byte[0];
        private int size;

        void apply(Change change) {
            if (change instanceof Write write) {
                growTo(write.position() + write.bytes().length);
                System.arraycopy(write.bytes(), 0, bytes, write.position(), write.bytes().length);
            } else if (change instanceof Growth growth) {
                growTo(growth.size());
            } else if (change instanceof Cut cut && cut.size() < size) {
                Arrays.fill(bytes, cut.size(), size, (byte) 0);
                size = cut.size();
            }
        }

        void growTo(int newSize) {
            if (newSize > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(newSize, bytes.length + bytes.length / 2));
            }
            size = Math.max(size, newSize);
        }

        void flip(int position, int bit) {
            if (position < size) {
                bytes[position] ^= (byte) (1 << bit);
            }
        }
    }

    private final Content cached = new Content();
    private final Content durable = new Content();
    private final List<Change> unsynced = new ArrayList<>();

    @Override
    public long sizeBytes() {
        return cached.size;
    }

    /** A view, good until the file next changes. */
    ByteBuffer durableBytes() {
        return ByteBuffer.wrap(durable.bytes, 0, durable.size);
    }

    /** Gives how many bytes it read. */
    int read(long position, ByteBuffer into) {
        int count = (int) Math.max(0, Math.min(into.remaining(), cached.size - position));
        if (count > 0) {
            into.put(cached.bytes, (int) position, count);
        }
        return count;
    }

    void write(long position, byte[] bytes) {
        if (bytes.length > 0) {
            change(new Write(Math.toIntExact(position), bytes));
        }
    }

    void truncate(long sizeBytes) {
        if (sizeBytes < cached.size) {
            change(new Cut((int) sizeBytes));
        }
    }

    void force() {
        unsynced.forEach(durable::apply);
        unsynced.clear();
    }

    /** As on Linux, the pages stay readable and count as clean, so no later force writes them. */
    void failToForce() {
        unsynced.replaceAll(
                change -> change instanceof Write write ? new Growth(write.position() + write.bytes().length) : change);
    }

    @Override
    public void powerCut(RandomGenerator random) {
        for (Change change : unsynced) {
            if (change instanceof Write write) {
                keepSomeOf(write, random);
            } else if (random.nextBoolean()) {
                durable.apply(change);
            }
        }
        unsynced.clear();
        cached.bytes = durable.bytes.clone();
        cached.size = durable.size;
    }

    void flipBit(long position, int bit) {
        cached.flip((int) position, bit);
        durable.flip((int) position, bit);
    }

    void cut(long sizeBytes) {
        truncate(sizeBytes);
        durable.apply(new Cut((int) sizeBytes));
    }

    private void change(Change change) {
        cached.apply(change);
        unsynced.add(change);
    }

    /** Bytes that did not arrive keep their old value, which is zero where the file grew. */
    private void keepSomeOf(Write write, RandomGenerator random) {
        int length = write.bytes().length;
        int from = random.nextInt(length);
        switch (random.nextInt(5)) {
            case 0 -> durable.apply(write);
            case 1 -> keep(write, 0, from);
            case 2 -> durable.growTo(write.position() + length);
            case 3 -> {
                keep(write, 0, from);
                keep(write, random.nextInt(from, length) + 1, length);
            }
            default -> {
                // None of it arrived.
            }
        }
    }

    private void keep(Write write, int from, int to) {
        durable.apply(new Write(write.position() + from, Arrays.copyOfRange(write.bytes(), from, to)));
    }
}
