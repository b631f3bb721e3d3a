package io.keelson.log;

import io.keelson.replication.log.ReplicaLog;
import io.keelson.settings.Settings;

/** A replica's log on disk. It belongs to the loop that was given to {@link LogStore#open}. */
public abstract class PartitionLog implements ReplicaLog {
    /** Takes the topic's new effective settings. */
    public abstract void reconfigure(Settings topicSettings);
}
