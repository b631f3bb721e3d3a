package io.keelson.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.log.disk.Disk;
import io.keelson.log.disk.SmallFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** Whose a data folder is. The version of its file is that of the whole folder. */
record Identity(int nodeId, UUID directoryId, Optional<String> clusterId) {
    static final String FILE_NAME = "identity";

    private static final SmallFile FORMAT = new SmallFile(0x4b49444e, 1); // "KIDN"

    static Identity read(Disk disk, Path dataFolder) throws IOException {
        return FORMAT.read(disk, dataFolder.resolve(FILE_NAME), Identity::decode);
    }

    private static Identity decode(ByteBuffer body) {
        int nodeId = body.getInt();
        UUID directoryId = new UUID(body.getLong(), body.getLong());
        String clusterId = UTF_8.decode(body).toString();
        return new Identity(nodeId, directoryId, clusterId.isEmpty() ? Optional.empty() : Optional.of(clusterId));
    }

    void write(Disk disk, Path dataFolder) throws IOException {
        byte[] cluster = clusterId.orElse("").getBytes(UTF_8);
        ByteBuffer body = ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES + cluster.length)
                .putInt(nodeId)
                .putLong(directoryId.getMostSignificantBits())
                .putLong(directoryId.getLeastSignificantBits())
                .put(cluster);
        FORMAT.replace(disk, dataFolder.resolve(FILE_NAME), body.flip());
    }
}
