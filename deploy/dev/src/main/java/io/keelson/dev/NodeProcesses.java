package io.keelson.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.model.CannotRunException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The processes of a dev cluster's nodes: those that it started, and those started by hand from its folders since. It
 * restarts none. Thread-safe, since a shutdown hook stops them.
 */
public final class NodeProcesses {
    private static final long STOP_TIMEOUT_MILLIS = 30_000;
    private static final int LOG_TAIL_LINES = 15;
    private static final int DECOMMISSIONED_STATUS = 0;
    private static final int KILLED_STATUS = 128 + 9;
    private static final int TERMINATED_STATUS = 128 + 15;

    private final List<DevNode> nodes;
    private final Consumer<String> notices;
    private final Map<DevNode, Process> children = new LinkedHashMap<>();
    private final Map<DevNode, Long> logStartBytes = new HashMap<>();
    private final Map<DevNode, ProcessHandle> restarted = new LinkedHashMap<>();
    private boolean isStopped;

    public NodeProcesses(List<DevNode> nodes, Consumer<String> notices) {
        this.nodes = nodes;
        this.notices = notices;
    }

    public synchronized void start(Path launcher) throws IOException {
        for (DevNode node : isStopped ? List.<DevNode>of() : nodes) {
            logStartBytes.put(node, node.logFile().toFile().length());
            children.put(node, node.launch(launcher));
        }
    }

    /**
     * For a cluster that is not yet ready: the nodes to wait for, which leaves out any that found itself
     * decommissioned.
     *
     * @throws CannotRunException with the node's last words, if one has ended in any other way
     */
    public synchronized List<DevNode> members() throws IOException {
        List<DevNode> members = new ArrayList<>();
        for (Map.Entry<DevNode, Process> child : children.entrySet()) {
            DevNode node = child.getKey();
            if (isStopped || child.getValue().isAlive()) {
                members.add(node);
            } else if (child.getValue().exitValue() != DECOMMISSIONED_STATUS) {
                throw new CannotRunException("Node %d %s before the cluster was ready. The end of %s:%n%s"
                        .formatted(node.id(), fateOf(child.getValue()), node.logFile(), logTail(node)));
            }
        }
        return members;
    }

    /** Reports the nodes that have ended or come back since the last call. */
    public synchronized void reportChanges() {
        for (DevNode node : isStopped ? List.<DevNode>of() : nodes) {
            Process child = children.get(node);
            ProcessHandle known = restarted.get(node);
            if (child != null && !child.isAlive()) {
                children.remove(node);
                if (child.exitValue() == DECOMMISSIONED_STATUS) {
                    notices.accept("Node %d has been decommissioned.".formatted(node.id()));
                } else {
                    reportEnd(node, fateOf(child) + "; its log is " + node.logFile());
                }
            } else if (known != null && !node.findProcess().equals(Optional.of(known))) {
                restarted.remove(node);
                reportEnd(node, "has ended");
            } else if (child == null && known == null) {
                node.findProcess().ifPresent(process -> {
                    restarted.put(node, process);
                    notices.accept("Node %d is running again, as process %d.".formatted(node.id(), process.pid()));
                });
            }
        }
    }

    /** Asks every node to stop, waits for it, and kills one that does not. */
    public synchronized void stop() throws InterruptedException {
        isStopped = true;
        Map<DevNode, ProcessHandle> running = new LinkedHashMap<>();
        for (DevNode node : nodes) {
            childOf(node).or(node::findProcess).ifPresent(process -> running.put(node, process));
        }
        running.values().forEach(ProcessHandle::destroy);
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STOP_TIMEOUT_MILLIS);
        for (Map.Entry<DevNode, ProcessHandle> entry : running.entrySet()) {
            // A process that has ended stays alive until its parent collects it, but it has no arguments any more.
            while (entry.getValue().isAlive()
                    && entry.getValue().info().arguments().isPresent()) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    notices.accept("Node %d did not stop in time, so it is killed."
                            .formatted(entry.getKey().id()));
                    entry.getValue().destroyForcibly();
                    break;
                }
                Thread.sleep(20);
            }
        }
    }

    private Optional<ProcessHandle> childOf(DevNode node) {
        return Optional.ofNullable(children.get(node)).filter(Process::isAlive).map(Process::toHandle);
    }

    private void reportEnd(DevNode node, String fate) {
        notices.accept("Node %d %s. Bring it back with: %s".formatted(node.id(), fate, node.startCommand()));
    }

    private static String fateOf(Process process) {
        return switch (process.exitValue()) {
            case KILLED_STATUS -> "was killed";
            case TERMINATED_STATUS -> "was stopped";
            default -> "died with exit status " + process.exitValue();
        };
    }

    private String logTail(DevNode node) throws IOException {
        try (InputStream log = Files.newInputStream(node.logFile())) {
            log.skipNBytes(logStartBytes.getOrDefault(node, 0L));
            List<String> lines = new String(log.readAllBytes(), UTF_8).lines().toList();
            return lines.stream()
                    .skip(Math.max(0, lines.size() - LOG_TAIL_LINES))
                    .map(line -> "  " + line)
                    .collect(Collectors.joining("\n"));
        }
    }
}
