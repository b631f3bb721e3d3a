package io.keelson.log;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps records out of the disk's reserve. The store's loop has the disk sampled, and any loop may ask and account.
 *
 * <p>Invariant: a batch counts against the free space from its append until a sample that began after its write. So the
 * estimate errs low, however fast batches come and however late a sample is.
 */
final class FreeSpace {
    /** Compaction has used all the space that it may. */
    static final class NoRoomException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private static final Logger LOG = LoggerFactory.getLogger(FreeSpace.class);
    private static final long PERIOD_MILLIS = 500;

    /** Far beyond any disk, and safe to add to. */
    private static final long MAX_FREE_BYTES = Long.MAX_VALUE / 2;

    private final int nodeId;
    private final long reserveBytes;
    private final Ballast ballast;
    private final Loop loop;
    private final DiskJobs chores;
    private final AtomicLong appendedBytes = new AtomicLong();
    private final AtomicLong settledBytes = new AtomicLong();

    /** The value of {@link #appendedBytes} at which the disk would be full. */
    private volatile long limitBytes;

    private Alarm timer = Alarm.NONE;
    private boolean isSampling;
    private boolean isLow;
    private boolean isFailing;

    FreeSpace(DataFolder folder, Loop loop, DiskJobs chores, Settings nodeSettings) {
        this.nodeId = folder.nodeId();
        this.reserveBytes = nodeSettings.get(NodeSettings.DISK_RESERVE_BYTES);
        this.ballast = folder.ballast();
        this.loop = loop;
        this.chores = chores;
        this.limitBytes = Math.min(folder.freeBytesAtStart(), MAX_FREE_BYTES);
    }

    void start() {
        timer = loop.repeat(PERIOD_MILLIS, this::sample);
    }

    void stop() {
        timer.cancel();
    }

    long freeBytes() {
        return Math.max(0, limitBytes - appendedBytes.get());
    }

    long spareBytes() {
        return freeBytes() - reserveBytes;
    }

    Optional<Refusal> refusalToLead(int sizeBytes) {
        long freeBytes = freeBytes();
        if (freeBytes - sizeBytes >= reserveBytes) {
            return Optional.empty();
        }
        return Optional.of(Refusal.of(
                ErrorCode.DISK_FULL,
                "The disk of node %d is full: %d bytes are free, and disk.reserve.bytes keeps %d of them"
                        + " from records. Delete topics or other files, or enlarge the disk; writes then resume by"
                        + " themselves.",
                nodeId,
                freeBytes,
                reserveBytes));
    }

    /** Replicas tend to fill together, so followers get half of the reserve to finish what their leaders took. */
    boolean hasRoomToFollow(int sizeBytes) {
        return freeBytes() - sizeBytes >= reserveBytes / 2;
    }

    /** Compaction may go further still, since it is what frees space. The last quarter is for the metadata. */
    boolean hasRoomToClean(long sizeBytes) {
        return freeBytes() - sizeBytes >= reserveBytes / 4;
    }

    /** Accounts for bytes that compaction is about to write. */
    void takeToClean(long sizeBytes) throws NoRoomException {
        if (!hasRoomToClean(sizeBytes)) {
            throw new NoRoomException();
        }
        appendedBytes.addAndGet(sizeBytes);
        settledBytes.addAndGet(sizeBytes);
    }

    /** Accounts for bytes by which the redo log would grow, unless they would come out of the reserve. */
    boolean takeToRedo(long sizeBytes) {
        if (freeBytes() - sizeBytes < reserveBytes) {
            return false;
        }
        appendedBytes.addAndGet(sizeBytes);
        settledBytes.addAndGet(sizeBytes);
        return true;
    }

    void onAppended(int sizeBytes) {
        appendedBytes.addAndGet(sizeBytes);
    }

    /** Appended bytes have been written, or never will be. */
    void onSettled(long sizeBytes) {
        settledBytes.addAndGet(sizeBytes);
    }

    private void sample() {
        if (!isSampling) {
            isSampling = true;
            chores.run(this::measure, this::onSampled, this::onFailed);
        }
    }

    /** Runs on a disk thread. */
    private long measure() throws IOException {
        long settledBefore = settledBytes.get();
        long measuredBytes = Math.min(ballast.dropIfNeeded(), MAX_FREE_BYTES);
        limitBytes = settledBefore + measuredBytes;
        limitBytes = settledBefore + measuredBytes - ballast.takeOn(reserveBytes, freeBytes());
        return freeBytes();
    }

    private void onSampled(long freeBytes) {
        isSampling = false;
        isFailing = false;
        if (!isLow && freeBytes < reserveBytes) {
            LOG.warn(
                    "The disk is down to its reserve: {} bytes are free, and disk.reserve.bytes is {}. Writes"
                            + " are refused until there is room.",
                    freeBytes,
                    reserveBytes);
        } else if (isLow && freeBytes >= reserveBytes) {
            LOG.info("The disk has room again: {} bytes are free.", freeBytes);
        }
        isLow = freeBytes < reserveBytes;
    }

    private void onFailed(IOException cause) {
        isSampling = false;
        if (!isFailing) {
            LOG.error("Cannot measure the free space, or keep the ballast: {}. Check the disk.", cause.toString());
        }
        isFailing = true;
    }
}
