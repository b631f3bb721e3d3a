package io.keelson.state;

import io.keelson.client.KeelsonException;
import java.util.Collection;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sorted keys and values, with the checkpoints that say what they are a copy of. After any crash it holds the result of
 * some of its first writes, each whole. Any thread may read while none writes.
 *
 * <p>Each method may throw {@link DamagedFilesException}, or another {@link KeelsonException} for the machine's faults.
 */
interface Storage extends AutoCloseable {
    byte @Nullable [] get(byte[] key);

    /** Gives the entries in order, for as long as the visitor returns true. */
    void visit(KeyRange range, Predicate<Entry> visitor);

    /** By partition. */
    Map<Integer, Checkpoint> checkpoints();

    /** A bulk write is one of many, so that speed matters more than keeping it in a crash. */
    void write(Collection<Entry> changes, Map<Integer, Checkpoint> reached, boolean isBulk);

    @Override
    void close();
}
