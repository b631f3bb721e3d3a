package io.keelson.state;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The local copy of some partitions of a topic, which can be emptied and filled again. One thread owns it, and any may
 * call {@link #get} and {@link #page}. Whoever meets damage gets an exception, and the owner finds it in
 * {@link #damage}.
 */
final class Copy implements AutoCloseable {
    private static final int PAGE_ENTRIES = 128;
    private static final long PAGE_BYTES = 1 << 20;

    private final String name;
    private final @Nullable StateFolder folder;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private @Nullable Storage storage;
    private volatile @Nullable DamagedFilesException damage;

    /** With no folder, it is in memory. Files that are damaged leave it empty and unreadable, until it is cleared. */
    Copy(String name, @Nullable StateFolder folder) {
        this.name = name;
        this.folder = folder;
        try {
            storage = open();
        } catch (DamagedFilesException found) {
            damage = found;
        }
    }

    String name() {
        return name;
    }

    byte @Nullable [] get(byte[] key) {
        return use(lock.readLock(), open -> Optional.ofNullable(open.get(key))).orElse(null);
    }

    /** The first few entries of the range, and none only if it has none. */
    Deque<Entry> page(KeyRange range) {
        Deque<Entry> page = new ArrayDeque<>();
        AtomicLong sizeBytes = new AtomicLong();
        return use(lock.readLock(), open -> {
            open.visit(
                    range,
                    entry -> page.add(entry)
                            && page.size() < PAGE_ENTRIES
                            && sizeBytes.addAndGet(entry.sizeBytes()) < PAGE_BYTES);
            return page;
        });
    }

    Map<Integer, Checkpoint> checkpoints() {
        return storage == null ? Map.of() : storage.checkpoints();
    }

    /** Where the next record of the partition is, or 0 if it has not begun. */
    long offsetIn(int partition) {
        Checkpoint checkpoint = checkpoints().get(partition);
        return checkpoint == null ? 0 : checkpoint.offset();
    }

    /** As {@link Storage#write}, but returns false if the files are damaged. */
    boolean write(Collection<Entry> changes, Map<Integer, Checkpoint> reached, boolean isBulk) {
        try {
            return use(lock.writeLock(), open -> {
                open.write(changes, reached, isBulk);
                return true;
            });
        } catch (DamagedFilesException noted) {
            return false;
        }
    }

    Optional<DamagedFilesException> damage() {
        return Optional.ofNullable(damage);
    }

    void clear() {
        lock.writeLock().lock();
        try {
            discard();
            storage = open();
            damage = null;
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Closes it, and deletes its files. */
    void discard() {
        close();
        if (folder != null) {
            folder.delete(name);
        }
    }

    @Override
    public void close() {
        lock.writeLock().lock();
        try {
            if (storage != null) {
                storage.close();
                storage = null;
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    private Storage open() {
        return folder == null ? new MemoryStorage() : folder.open(name);
    }

    private <T> T use(Lock held, Function<Storage, T> action) {
        held.lock();
        try {
            DamagedFilesException known = damage;
            if (known != null) {
                throw known;
            }
            if (storage == null) {
                throw new KeelsonException(Reason.CLOSED, name + " is closed.");
            }
            return action.apply(storage);
        } catch (DamagedFilesException found) {
            damage = found;
            throw found;
        } finally {
            held.unlock();
        }
    }
}
