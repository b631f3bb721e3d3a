package io.keelson.simulation.random;

import io.keelson.log.disk.MemoryDisk;
import io.keelson.simulation.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The faults of a disk that is going bad, whether or not its node is running. */
final class DiskDamage {
    private static final Logger LOG = LoggerFactory.getLogger(DiskDamage.class);

    /** Without these a node refuses to start and asks for its operator, which a wipe stands for. */
    private static final List<String> SPARED = List.of("identity", "lock");

    private final Machine node;
    private final MemoryDisk disk;
    private final Dice dice;

    DiskDamage(Machine node, Dice dice) {
        this.node = node;
        this.disk = node.disk();
        this.dice = dice;
    }

    /** Says whether there was anything to damage. */
    boolean inflict(Fault fault, BiConsumer<Long, Runnable> later) {
        switch (fault) {
            case WRITE_WITHOUT_SPACE -> {
                node.fillDisk(dice.anyScale(1, 20_000));
                later.accept(dice.anyScale(100, 5000), node::freeDisk);
            }
            case FAILED_WRITE -> disk.failNextWrite(file -> dice.oneIn(3));
            case FAILED_SYNC -> disk.failNextForce(file -> dice.oneIn(3));
            case LOST_METADATA -> node.loseRaftStore();
            case WIPED_DISK -> node.wipe();
            default -> {
                return damageAFile(fault);
            }
        }
        return true;
    }

    private boolean damageAFile(Fault fault) {
        List<Path> files = disk.filesUnder(Machine.DATA_DIR).stream()
                .filter(file -> disk.sizeOf(file) > 0
                        && !SPARED.contains(file.getFileName().toString()))
                .toList();
        if (files.isEmpty()) {
            return false;
        }
        // The newest files are the ones that recovery and elections turn on.
        Path file = dice.oneIn(2) ? dice.of(files) : newestSegmentBeside(dice.of(files), files);
        long position = dice.below(disk.sizeOf(file));
        LOG.info("    {} at byte {} of {}", file, position, disk.sizeOf(file));
        if (fault == Fault.FLIPPED_BIT) {
            disk.flipBit(file, position, dice.between(0, 7));
            return true;
        }
        // A file shrinks or vanishes only when a file system is checked, which is while its node is down.
        node.kill();
        if (fault == Fault.CUT_FILE) {
            disk.cut(file, position);
        } else {
            disk.lose(dice.oneIn(4) && !file.getParent().equals(Machine.DATA_DIR) ? file.getParent() : file);
        }
        return true;
    }

    private static Path newestSegmentBeside(Path file, List<Path> files) {
        return files.stream()
                .filter(other -> other.getParent().equals(file.getParent())
                        && other.toString().endsWith(".log"))
                .reduce((older, newer) -> newer)
                .orElse(file);
    }
}
