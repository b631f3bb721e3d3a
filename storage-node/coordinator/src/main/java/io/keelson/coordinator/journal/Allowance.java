package io.keelson.coordinator.journal;

import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;

/**
 * The memory that one coordinator's state may take, by estimate. Newcomers get three quarters of it, so that a flood of
 * them does not stop those who are there. Owned by the coordinator's loop.
 */
public final class Allowance {
    private final Setting<Long> setting;
    private final long limitBytes;
    private long usedBytes;

    public Allowance(Settings node, Setting<Long> setting) {
        this.setting = setting;
        this.limitBytes = node.get(setting);
    }

    /** The state has grown by this much, or shrunk. */
    public void add(long bytes) {
        usedBytes += bytes;
    }

    /** Whether it is time to make room, before newcomers are refused. */
    public boolean isCrowded() {
        return usedBytes > limitBytes / 2;
    }

    /** Throws {@link RefusedException} if the state may not grow by this much. */
    public void require(long bytes, boolean isNewcomer) {
        if (bytes > 0 && usedBytes + bytes > (isNewcomer ? limitBytes / 4 * 3 : limitBytes)) {
            throw Replies.refuse(
                    ErrorCode.COORDINATOR_FULL,
                    "The coordinator holds about %d bytes, and has no room for %d more. Keep to a few groups and"
                            + " transactional ids, or raise %s from %d. Delete unused groups; idle ids expire.",
                    usedBytes,
                    bytes,
                    setting.name(),
                    limitBytes);
        }
    }
}
