package io.keelson.benchmark;

/** The parts of the work, in the order in which they run. Those that kill nodes come last, as they leave them cold. */
enum Part {
    START,
    PRODUCE,
    BATCHES,
    WIDE,
    LATENCY,
    COMPACTION,
    STALLS,
    MANY,
    MOST;

    /** Some parts have nothing to compare, and they take longest. */
    boolean isFor(Contender contender) {
        return switch (this) {
            case PRODUCE, BATCHES, WIDE, LATENCY -> true;
            case START, COMPACTION, STALLS, MANY -> contender != Contender.KAFKA_SYNCED;
            case MOST -> contender == Contender.KEELSON;
        };
    }
}
