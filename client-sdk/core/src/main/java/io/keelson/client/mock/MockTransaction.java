package io.keelson.client.mock;

import io.keelson.client.KeelsonException;
import io.keelson.client.TransactionAbortedException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One transaction of a {@link MockCluster}, whose monitor guards it. */
final class MockTransaction {
    private final Set<MockLog> logs = new HashSet<>();
    private final Set<MockGroup> groups = new HashSet<>();
    private @Nullable KeelsonException doom;
    private boolean isOpen = true;
    private boolean isCommitted;

    boolean isOpen() {
        return isOpen;
    }

    boolean isCommitted() {
        return isCommitted;
    }

    void enlist(MockLog log) {
        logs.add(log);
    }

    void enlist(MockGroup group) {
        groups.add(group);
    }

    /** It can no longer commit. */
    void doom(KeelsonException why) {
        doom = doom == null ? why : doom;
    }

    void requireViable() {
        if (doom != null) {
            throw new TransactionAbortedException(doom.reason(), "The transaction cannot commit. " + doom.getMessage());
        }
    }

    void end(boolean commits) {
        if (isOpen) {
            isOpen = false;
            isCommitted = commits;
            logs.forEach(MockLog::appendMarker);
            groups.forEach(group -> group.resolve(this));
        }
    }
}
