package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.log.disk.MemoryDisk;
import io.keelson.log.disk.SmallFile;
import io.keelson.model.CannotRunException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class DataFolderTest {
    private static final Path PATH = Path.of("/var/keelson/data");

    private final MemoryDisk disk = new MemoryDisk();
    private final Random random = new Random(1);

    @Test
    void theIdentitySurvivesAPowerCutAndAWipedDiskGetsANewOne() {
        DataFolder first = open(1);
        assertThat(first.clusterId()).isEmpty();
        first.saveClusterId("cluster");
        disk.powerCut(random);

        DataFolder second = open(1);
        assertThat(second.directoryId()).isEqualTo(first.directoryId());
        assertThat(second.clusterId()).contains("cluster");
        assertThat(disk.isFolder(second.metadataPath())).isTrue();
        disk.wipe();
        assertThat(open(1).directoryId()).isNotEqualTo(first.directoryId());
    }

    @Test
    void aCleanStopIsReportedToOneStartOnly() {
        open(1).markCleanStop(17);
        disk.powerCut(random);
        assertThat(open(1).cleanStopEpoch()).hasValue(17);
        disk.powerCut(random);
        assertThat(open(1).cleanStopEpoch()).isEmpty();
    }

    @Test
    void aFirstStartThatIsKilledAnywhereStillLeadsToADurableIdentity() {
        open(1);
        for (long nth = disk.operations(); nth > 0; nth--) {
            disk.wipe();
            disk.killAt((int) nth);
            assertThatThrownBy(() -> open(1)).isInstanceOf(MemoryDisk.Stopped.class);
            UUID directoryId = open(1).directoryId();
            disk.powerCut(random);
            assertThat(open(1).directoryId()).isEqualTo(directoryId);
        }
    }

    @Test
    void aLockedFolderIsRefusedUntilItIsClosed() {
        DataFolder holder = open(1);
        assertRefused(1, "in use by another process");
        holder.close();
        assertThat(open(1).directoryId()).isEqualTo(holder.directoryId());
    }

    @Test
    void anotherNodesFolderIsRefused() {
        open(1).close();
        assertRefused(2, "belongs to node 1, but node.id is 2");
    }

    @Test
    void aStrangersFolderIsRefusedButAFreshVolumeIsNot() throws IOException {
        for (String folder : List.of("/var", "/var/keelson", PATH.toString(), PATH + "/lost+found", PATH + "/photos")) {
            disk.createFolder(Path.of(folder));
        }
        assertRefused(1, "holds 'photos'");
        disk.delete(PATH.resolve("photos"));
        assertThat(open(1).clusterId()).isEmpty();
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        open(1).close();
        new SmallFile(0x4b49444e, 2).replace(disk, PATH.resolve("identity"), ByteBuffer.allocate(0));
        assertRefused(1, "format version 2");
    }

    @Test
    void aFlipInTheVersionIsDamageAndNotANewerFormat() {
        open(1).close();
        disk.flipBit(PATH.resolve("identity"), 7, 1);
        assertRefused(1, "damaged identity");
    }

    private DataFolder open(int nodeId) {
        return DataFolder.open(disk, PATH, nodeId, random);
    }

    private void assertRefused(int nodeId, String cause) {
        long operations = disk.operations();
        assertThatThrownBy(() -> open(nodeId))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll(PATH.toString(), cause);
        assertThat(disk.operations()).isEqualTo(operations);
    }
}
