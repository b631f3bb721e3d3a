package io.keelson.client.fetch;

import io.keelson.client.Position;
import io.keelson.client.TopicPartition;
import java.util.Optional;

/**
 * A partition that has been assigned, and delivers nothing until it is told where to start. A seek or the partition's
 * removal takes that decision away, and these methods then do nothing. Owned by whoever owns the {@link Assignment}.
 */
public final class Opening {
    /** How far a reader is from delivering. */
    enum Stage {
        AWAITS_START,
        WITHHELD,
        OPEN
    }

    private final TopicPartition partition;
    private final PartitionReader<?, ?> reader;

    Opening(TopicPartition partition, PartitionReader<?, ?> reader) {
        this.partition = partition;
        this.reader = reader;
    }

    public TopicPartition partition() {
        return partition;
    }

    public boolean awaitsStart() {
        return reader.stage() == Stage.AWAITS_START;
    }

    public boolean isWithheld() {
        return reader.stage() == Stage.WITHHELD;
    }

    public void startAt(Position position) {
        if (awaitsStart()) {
            reader.seek(position);
        }
    }

    public void startAtBeginning() {
        if (awaitsStart()) {
            reader.seek(OffsetTarget.BEGINNING);
        }
    }

    /** Starts where {@code auto.offset.reset} says. If withheld, it finds the place and waits for {@link #deliver}. */
    public void startByDefault(boolean isWithheld) {
        if (awaitsStart()) {
            reader.enter(isWithheld ? Stage.WITHHELD : Stage.OPEN);
            reader.open();
        }
    }

    /** Where it starts, once that has been found. */
    public Optional<Position> position() {
        return reader.reached();
    }

    public void deliver() {
        if (isWithheld()) {
            reader.enter(Stage.OPEN);
        }
    }
}
