package io.keelson.log;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.SmallFile;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far the scrub has got, kept on disk so that restarts neither put a pass off nor begin it again.
 *
 * @param passStartMillis the wall clock when the latest pass began
 * @param partition the log that the pass has reached; empty once it is over
 * @param rest what is left of that log
 */
record Bookmark(long passStartMillis, Optional<PartitionId> partition, Stretch rest) {
    private static final Logger LOG = LoggerFactory.getLogger(Bookmark.class);
    private static final String FILE_NAME = "scrub";
    private static final SmallFile FORMAT = new SmallFile(0x4b534352, 1); // "KSCR"

    static Bookmark afterPassOf(long passStartMillis) {
        return new Bookmark(passStartMillis, Optional.empty(), Stretch.NOTHING);
    }

    /** Empty if the folder has never had one. One that cannot be read makes a pass overdue. */
    static Optional<Bookmark> read(Disk disk, Path dataFolder) {
        Path file = dataFolder.resolve(FILE_NAME);
        try {
            return disk.exists(file) ? Optional.of(FORMAT.read(disk, file, Bookmark::decode)) : Optional.empty();
        } catch (IOException e) {
            LOG.warn("The scrub starts over, as it cannot read its place: {}", e.toString());
            return Optional.of(afterPassOf(0));
        }
    }

    void write(Disk disk, Path dataFolder) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(5 * Long.BYTES + Integer.BYTES).putLong(passStartMillis);
        partition.ifPresent(reached -> body.putLong(reached.topic().high())
                .putLong(reached.topic().low())
                .putInt(reached.index())
                .putLong(rest.offset())
                .putLong(rest.endOffset()));
        FORMAT.replace(disk, dataFolder.resolve(FILE_NAME), body.flip());
    }

    private static Bookmark decode(ByteBuffer body) {
        long passStartMillis = body.getLong();
        if (!body.hasRemaining()) {
            return afterPassOf(passStartMillis);
        }
        PartitionId reached = new PartitionId(new TopicId(body.getLong(), body.getLong()), body.getInt());
        return new Bookmark(passStartMillis, Optional.of(reached), new Stretch(body.getLong(), body.getLong()));
    }
}
