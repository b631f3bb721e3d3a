package io.keelson.broker;

import static java.util.Objects.requireNonNull;

import io.keelson.log.LogName;
import io.keelson.log.LogStore;
import io.keelson.log.PartitionLog;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.replication.ReplicaHost;
import io.keelson.replication.Replicas;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens, replaces and deletes the logs of one data loop's replicas. Owned by that loop. */
final class HostedLogs implements ReplicaHost {
    private static final Logger LOG = LoggerFactory.getLogger(HostedLogs.class);

    /** A loop takes nothing more from leaders while this much waits for its disk. */
    private static final long MAX_UNSYNCED_BYTES = 16 << 20;

    private final Loop loop;
    private final Settings nodeSettings;
    private final LogStore store;
    private final ControlCalls control;
    private final Recovery recovery;
    private final Supplier<Replicas> replicas;
    private final Map<PartitionId, Hosted> hosted = new HashMap<>();
    private final Set<PartitionId> recovering = new HashSet<>();

    private static final class Hosted {
        final LogName name;
        Intake intake;
        boolean mustBeEmpty;

        @Nullable
        PartitionLog log;

        Hosted(LogName name, Intake intake) {
            this.name = name;
            this.intake = intake;
        }
    }

    HostedLogs(
            Loop loop,
            Settings nodeSettings,
            LogStore store,
            ControlCalls control,
            Recovery recovery,
            Supplier<Replicas> replicas) {
        this.recovery = recovery;
        this.loop = loop;
        this.nodeSettings = nodeSettings;
        this.store = store;
        this.control = control;
        this.replicas = replicas;
    }

    /** Empty if the partition is not hosted here. */
    Optional<Intake> intakeOf(PartitionId partition) {
        return Optional.ofNullable(hosted.get(partition)).map(entry -> entry.intake);
    }

    /** Opens those of the topic's logs that are new here, and gives the others its settings. */
    void host(Topic topic, List<PartitionId> partitions) {
        Settings effective = TopicSettings.effective(topic.settings(), nodeSettings);
        Intake intake = new Intake(topic.name(), effective);
        for (PartitionId partition : partitions) {
            Hosted entry = hosted.get(partition);
            if (entry == null) {
                entry = new Hosted(new LogName(topic.name(), partition), intake);
                hosted.put(partition, entry);
                open(entry);
            } else if (!entry.intake.settings().equals(effective)) {
                entry.intake = intake;
                if (entry.log != null) {
                    entry.log.reconfigure(effective);
                }
            }
        }
    }

    /** Opens a log that is new here, with nothing in it, whatever the disk holds under its name. */
    void hostAfresh(Topic topic, PartitionId partition) {
        if (hosted.containsKey(partition)) {
            replicas.get().remove(partition);
        }
        Hosted entry = new Hosted(
                new LogName(topic.name(), partition),
                new Intake(topic.name(), TopicSettings.effective(topic.settings(), nodeSettings)));
        entry.mustBeEmpty = true;
        hosted.put(partition, entry);
        store.delete(entry.name, loop, () -> {});
        open(entry);
    }

    /** All that are hosted now are those that the node had at its start, and none is open yet. */
    void onFirstImage() {
        recovering.addAll(hosted.keySet());
        recovery.onShardStarted(recovering.size());
    }

    /** The partition's topic has been deleted, or its replica has moved away. */
    void delete(PartitionId partition) {
        endRecoveryOf(partition);
        replicas.get().remove(partition);
        store.delete(requireNonNull(hosted.remove(partition)).name, loop, () -> {});
    }

    /**
     * Deletes the logs that were deleted or moved away while the node was down. Only a record of that is proof enough.
     */
    void sweep(MetadataImage image, int nodeId, Predicate<PartitionId> owns) {
        for (LogName name : store.stored()) {
            Optional<PartitionState> state = image.partition(name.partition());
            if (!owns.test(name.partition())
                    || state.filter(known -> known.replicas().contains(nodeId)).isPresent()) {
                continue;
            }
            if (state.isPresent()
                    || image.deletedTopics().contains(name.partition().topic())) {
                LOG.info(
                        "Deleting {}, {}",
                        name.folderName(),
                        state.isPresent() ? "which has moved to other nodes" : "whose topic was deleted");
                store.delete(name, loop, () -> {});
            } else {
                LOG.warn(
                        "The cluster knows nothing of the folder {}. It is left alone; delete it if it is not needed.",
                        name.folderName());
            }
        }
    }

    /** The bytes in the segments of each of these logs that is open. */
    Map<PartitionId, Long> sizesOf(Predicate<PartitionId> wanted) {
        Map<PartitionId, Long> sizes = new HashMap<>();
        hosted.forEach((partition, entry) -> {
            if (entry.log != null && wanted.test(partition)) {
                sizes.put(partition, entry.log.sizeBytes());
            }
        });
        return sizes;
    }

    /** The node is stopping, and the store will close the logs. */
    void forgetAll() {
        hosted.clear();
    }

    @Override
    public void request(List<PartitionRequest> requests) {
        control.request(requests);
    }

    @Override
    public void replaceLog(PartitionId partition) {
        Hosted entry = entryOf(partition);
        entry.log = null;
        entry.mustBeEmpty = false;
        store.setAside(entry.name, loop, () -> whileHosted(entry, () -> open(entry)), fault -> fail(entry, fault));
    }

    @Override
    public void onInSync(PartitionId partition) {
        store.discardSetAside(entryOf(partition).name);
    }

    @Override
    public void whenDiskHasRoom(Runnable task) {
        store.backlog(loop).whenBelow(MAX_UNSYNCED_BYTES, task);
    }

    private void open(Hosted entry) {
        store.open(
                entry.name,
                loop,
                entry.intake.settings(),
                log -> whileHosted(entry, () -> {
                    if (entry.mustBeEmpty && log.endOffset() > 0) {
                        fail(
                                entry,
                                new LogFault(
                                        LogFault.Kind.IO_ERROR,
                                        "An outdated copy of " + entry.name + " could not be deleted."));
                        return;
                    }
                    entry.log = log;
                    log.reconfigure(entry.intake.settings());
                    replicas.get().attach(entry.name.partition(), log);
                }),
                fault -> fail(entry, fault));
    }

    private void fail(Hosted entry, LogFault fault) {
        whileHosted(entry, () -> replicas.get().fail(entry.name.partition(), fault));
    }

    private void whileHosted(Hosted entry, Runnable task) {
        if (entry.equals(hosted.get(entry.name.partition()))) {
            endRecoveryOf(entry.name.partition());
            task.run();
        }
    }

    private void endRecoveryOf(PartitionId partition) {
        if (recovering.remove(partition)) {
            recovery.onRecovered();
        }
    }

    private Hosted entryOf(PartitionId partition) {
        return requireNonNull(hosted.get(partition));
    }
}
