package io.keelson.benchmark;

/** One row of the result. A target is Keelson's figure as a multiple of Kafka's, or NaN for none. */
enum Figure {
    PRODUCE("produce, default settings", Unit.MEGABYTES_PER_SECOND, 1.2, 6),
    PRODUCE_SDK("produce, default settings, SDK", Unit.MEGABYTES_PER_SECOND, 1.5, 8),
    LARGE_BATCHES("produce, 256 KB batches", Unit.MEGABYTES_PER_SECOND, 1, 1.3),
    SMALL_RECORDS("produce, 256 KB batches of 100 B records", Unit.MEGABYTES_PER_SECOND, 1, 1.3),
    WIDE("produce, 300 partitions", Unit.MEGABYTES_PER_SECOND, 1.2, 6),
    LATENCY_P50("end to end at 1,000 records/s, p50", Unit.MILLIS, 1.5, Double.NaN),
    LATENCY_P99("end to end at 1,000 records/s, p99", Unit.MILLIS, 0.5, 0.1),
    REPLAY("replay from the start", Unit.MEGABYTES_PER_SECOND, 1, Double.NaN),
    REPLAY_SDK("replay from the start, SDK", Unit.MEGABYTES_PER_SECOND, 1, Double.NaN),
    COMPACTION("compaction", Unit.MEGABYTES_PER_SECOND, 1, Double.NaN),
    KILL("longest stall after SIGKILL", Unit.MILLIS, 0.1, Double.NaN),
    KILL_WIDE("longest stall after SIGKILL, 3,000 partitions", Unit.MILLIS, 0.2, Double.NaN),
    FREEZE_SDK("longest stall after SIGSTOP, SDK", Unit.MILLIS, Double.NaN, Double.NaN),
    START("start to ready", Unit.MILLIS, 0.5, Double.NaN),
    IDLE_MEMORY("idle resident memory of a node", Unit.MEGABYTES, 0.6, Double.NaN),
    PEAK_MEMORY("peak resident memory of a node", Unit.MEGABYTES, Double.NaN, Double.NaN),
    IDLE_PROCESSOR("idle CPU with 3,000 partitions", Unit.PERCENT_OF_A_CORE, 0.25, Double.NaN),
    UPSETS("leader changes and ISR shrinks under load", Unit.COUNT, Double.NaN, Double.NaN),
    SERVED_PARTITIONS("partitions written and read around a kill", Unit.COUNT, Double.NaN, Double.NaN);

    enum Unit {
        MEGABYTES_PER_SECOND("MB/s"),
        MILLIS("ms"),
        MEGABYTES("MB"),
        PERCENT_OF_A_CORE("% of a core"),
        COUNT("count");

        final String title;

        Unit(String title) {
            this.title = title;
        }
    }

    final String title;
    final Unit unit;
    private final double againstKafka;
    private final double againstSynced;

    Figure(String title, Unit unit, double againstKafka, double againstSynced) {
        this.title = title;
        this.unit = unit;
        this.againstKafka = againstKafka;
        this.againstSynced = againstSynced;
    }

    boolean isMoreBetter() {
        return unit == Unit.MEGABYTES_PER_SECOND;
    }

    double targetAgainst(Contender rival) {
        return rival == Contender.KAFKA ? againstKafka : againstSynced;
    }

    /** Whether one round of Keelson's meets the target that needs no rival, if there is one. */
    boolean allows(double value) {
        return switch (this) {
            case KILL -> value < 1000;
            case FREEZE_SDK -> value < 3000;
            case PEAK_MEMORY -> value < 768;
            case UPSETS -> value == 0;
            case SERVED_PARTITIONS -> value == Faults.MOST_PARTITIONS;
            default -> true;
        };
    }

    /** The SDK is held against Kafka with its own client. */
    Figure onKafka() {
        return switch (this) {
            case PRODUCE_SDK -> PRODUCE;
            case REPLAY_SDK -> REPLAY;
            default -> this;
        };
    }
}
