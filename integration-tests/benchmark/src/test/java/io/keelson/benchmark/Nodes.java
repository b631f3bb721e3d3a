package io.keelson.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAccumulator;

/** Three processes on loopback, with their files in one folder. */
abstract class Nodes implements AutoCloseable {
    static final List<Integer> IDS = List.of(1, 2, 3);

    /** Both systems have this, or else the time until a compaction starts would count as its own. */
    static final Map<String, String> PROMPT_CLEANER = Map.of("log.cleaner.backoff.ms", "1000");

    private final Map<Integer, Process> processes = new ConcurrentHashMap<>();
    private final DoubleAccumulator peakOfTheKilled = new DoubleAccumulator(Math::max, 0);
    private final Thread reaper = new Thread(this::killAll);

    Nodes() {
        Runtime.getRuntime().addShutdownHook(reaper);
    }

    abstract String kafkaBootstrap();

    /** Empty if the SDK cannot talk to them. */
    abstract Optional<String> sdkBootstrap();

    abstract Process launch(int id) throws IOException;

    /** How often a follower has been dropped from an ISR, by the nodes' logs. */
    abstract long shrinks() throws IOException;

    void start(int id) throws IOException {
        processes.put(id, launch(id));
    }

    void kill(int id) {
        try {
            peakOfTheKilled.accumulate(peakMegabytes());
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
        end(id);
    }

    /** The most resident memory that any node has had, in any of its runs. */
    double peakMegabytes() throws IOException {
        return Math.max(peakOfTheKilled.get(), megabytes("VmHWM"));
    }

    /** Kills it first, if it is still there. */
    void restart(int id) throws IOException {
        if (processes.containsKey(id)) {
            kill(id);
        }
        start(id);
    }

    /** @param name such as STOP */
    void signal(int id, String name) {
        try {
            new ProcessBuilder(
                            "kill", "-" + name, String.valueOf(processes.get(id).pid()))
                    .start()
                    .onExit()
                    .join();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    void signalAll(String name) {
        processes.keySet().forEach(id -> signal(id, name));
    }

    boolean areAlive() {
        return processes.values().stream().allMatch(Process::isAlive);
    }

    /** Of all three together. */
    Duration processorTime() {
        return processes.values().stream()
                .map(process -> process.info().totalCpuDuration().orElseThrow())
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** How long their JVMs have spent compiling, which Linux tells for each thread. */
    Duration compilerTime() throws IOException {
        long nanos = 0;
        for (Process process : processes.values()) {
            try (DirectoryStream<Path> threads =
                    Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
                for (Path thread : threads) {
                    nanos += compilerNanosOf(thread);
                }
            }
        }
        return Duration.ofNanos(nanos);
    }

    /**
     * Of the node that has most.
     *
     * @param field one of Linux's, such as VmRSS
     */
    double megabytes(String field) throws IOException {
        long kibibytes = 0;
        for (Process process : processes.values()) {
            String line = Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(each -> each.startsWith(field + ":"))
                    .findFirst()
                    .orElseThrow();
            kibibytes = Math.max(kibibytes, Long.parseLong(line.replaceAll("\\D", "")));
        }
        return kibibytes * 1024 / 1e6;
    }

    @Override
    public void close() {
        killAll();
        Runtime.getRuntime().removeShutdownHook(reaper);
    }

    static long countLines(List<Path> logs, String words) throws IOException {
        long count = 0;
        for (Path log : logs) {
            count += Files.readAllLines(log).stream()
                    .filter(line -> line.contains(words))
                    .count();
        }
        return count;
    }

    private static long compilerNanosOf(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).contains("Compiler")
                    ? Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).split(" ")[0])
                    : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    private void killAll() {
        List.copyOf(processes.keySet()).forEach(this::end);
    }

    private void end(int id) {
        processes.remove(id).destroyForcibly().onExit().join();
    }
}
