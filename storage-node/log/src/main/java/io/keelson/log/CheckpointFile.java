package io.keelson.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.SmallFile;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The file that says how far each log was synced, and so tells damage from a torn tail. */
final class CheckpointFile {
    private static final SmallFile FORMAT = new SmallFile(0x4b434b50, 1); // "KCKP"
    private static final int FIXED_ENTRY_BYTES = Short.BYTES + Integer.BYTES + 5 * Long.BYTES;

    private final Disk disk;
    private final Path path;

    CheckpointFile(Disk disk, Path dataFolder) {
        this.disk = disk;
        this.path = dataFolder.resolve("checkpoint");
    }

    Map<LogName, Marks> read() throws IOException {
        return FORMAT.read(disk, path, CheckpointFile::decode);
    }

    private static Map<LogName, Marks> decode(ByteBuffer body) {
        Map<LogName, Marks> entries = new LinkedHashMap<>();
        for (int left = body.getInt(); left > 0; left--) {
            byte[] topic = new byte[Short.toUnsignedInt(body.getShort())];
            body.get(topic);
            PartitionId partition = new PartitionId(new TopicId(body.getLong(), body.getLong()), body.getInt());
            entries.put(
                    new LogName(new String(topic, UTF_8), partition),
                    new Marks(body.getLong(), body.getLong(), body.getLong()));
        }
        return entries;
    }

    /** With no entries if it is missing or wrong. As in recovery, the snapshots then say how far a log was synced. */
    Map<LogName, Marks> readIfIntact() throws IOException {
        try {
            return read();
        } catch (DamageException e) {
            return Map.of();
        }
    }

    void write(Map<LogName, Marks> entries) throws IOException {
        int sizeBytes = Integer.BYTES;
        for (LogName name : entries.keySet()) {
            sizeBytes += FIXED_ENTRY_BYTES + name.topic().length();
        }
        ByteBuffer body = ByteBuffer.allocate(sizeBytes).putInt(entries.size());
        entries.forEach((name, marks) -> body.putShort((short) name.topic().length())
                .put(name.topic().getBytes(UTF_8))
                .putLong(name.partition().topic().high())
                .putLong(name.partition().topic().low())
                .putInt(name.partition().index())
                .putLong(marks.startOffset())
                .putLong(marks.syncedEndOffset())
                .putLong(marks.highWatermark()));
        FORMAT.replace(disk, path, body.flip());
    }
}
