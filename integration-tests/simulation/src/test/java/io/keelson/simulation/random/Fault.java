package io.keelson.simulation.random;

/** The kinds of harm that a run can meet. */
enum Fault {
    KILL,
    KILL_ALL,
    KILL_IN_DISK_WORK,
    STOP,
    POWER_CUT,
    POWER_CUT_ALL,
    POWER_CUT_IN_DISK_WORK,
    PAUSE,
    CLOCK_JUMP,
    ISOLATE,
    CUT_BOTH_WAYS,
    CUT_ONE_WAY,
    DELAY,
    BREAK_STREAMS,
    SLOW_DISK,
    FULL_DISK,
    WRITE_WITHOUT_SPACE,
    FAILED_WRITE,
    FAILED_SYNC,
    FLIPPED_BIT,
    CUT_FILE,
    LOST_FILE,
    LOST_METADATA,
    WIPED_DISK;

    /** The promise covers these on one node only. */
    boolean damagesADisk() {
        return compareTo(WRITE_WITHOUT_SPACE) >= 0;
    }
}
