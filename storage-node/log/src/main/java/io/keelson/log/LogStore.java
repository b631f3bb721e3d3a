package io.keelson.log;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * All the logs of a node. Any thread may call it, and no method blocks. Operations on one name take effect in the order
 * in which they were called. These are only the signatures; the bodies follow.
 */
public final class LogStore {
    public LogStore(
            DataFolder folder, Executor diskThreads, Loop loop, Settings nodeSettings, MetricRegistry metrics) {}

    /** The logs that were found at the start. */
    public List<LogName> stored() {
        throw new UnsupportedOperationException();
    }

    /** Creates or recovers a log, and calls back on its owner. */
    public void open(
            LogName name,
            Loop owner,
            Settings topicSettings,
            Consumer<PartitionLog> opened,
            Consumer<LogFault> failed) {
        throw new UnsupportedOperationException();
    }

    /** Closes and deletes a log, with its set-aside copies, and calls back on the loop given. */
    public void delete(LogName name, Loop caller, Runnable done) {
        throw new UnsupportedOperationException();
    }

    /** Moves a faulted log out of the way, so that the next open gives an empty one. */
    public void setAside(LogName name, Loop caller, Runnable done, Consumer<LogFault> failed) {
        throw new UnsupportedOperationException();
    }

    /** Deletes a log's set-aside copies. Cheap if there are none. */
    public void discardSetAside(LogName name) {
        throw new UnsupportedOperationException();
    }

    /** What the logs of this loop have yet to sync. */
    public SyncBacklog backlog(Loop owner) {
        throw new UnsupportedOperationException();
    }

    /** Syncs and records everything, and calls back on the store's loop. The logs' loops must run until then. */
    public void close(Consumer<Boolean> allSyncedAndRecorded) {
        throw new UnsupportedOperationException();
    }
}
