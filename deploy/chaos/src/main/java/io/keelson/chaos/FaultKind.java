package io.keelson.chaos;

import java.util.Locale;

/** What chaos can do to a cluster. */
public enum FaultKind {
    KILL_LEADER(Family.PROCESS),
    KILL_CONTROLLER(Family.PROCESS),
    KILL_COORDINATOR(Family.PROCESS),
    KILL_ALL(Family.PROCESS),
    KILL_TELLERS(Family.PROCESS),
    TERMINATE(Family.PROCESS),
    PAUSE(Family.PROCESS),
    CUT_LINK(Family.NETWORK),
    CUT_ONE_WAY(Family.NETWORK),
    ISOLATE(Family.NETWORK),
    FLIP_BIT(Family.DISK),
    CUT_SEGMENT(Family.DISK),
    DELETE_SEGMENT(Family.DISK),
    DAMAGE_METADATA(Family.DISK),
    WIPE(Family.DISK);

    /** What a fault strikes. */
    public enum Family {
        PROCESS,
        NETWORK,
        DISK
    }

    private final Family family;

    FaultKind(Family family) {
        this.family = family;
    }

    public Family family() {
        return family;
    }

    /** Its name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
