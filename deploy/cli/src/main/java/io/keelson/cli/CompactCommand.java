package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.PartitionDescription;
import io.keelson.tools.Amounts;
import io.keelson.tools.Listing;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Starts a {@link Compaction}, and shows how it goes. */
@Command(name = "compact", description = "Compacts a topic now, whatever its dirty ratio.")
final class CompactCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 100;
    private static final long NOTICE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Terminal terminal;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    private String topic = "";

    @Option(names = "--wait", description = "Waits for every in-sync replica, and says how much was reclaimed.")
    private boolean waits;

    @Mixin
    private PartitionChoice partitions = new PartitionChoice();

    @Mixin
    private Connection connection = new Connection();

    CompactCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Admin admin = connection.admin(terminal)) {
            Compaction compaction = new Compaction(
                    admin::compact,
                    admin::describeStorage,
                    partitions.among(admin.describeTopic(topic).partitions()).stream()
                            .map(PartitionDescription::topicPartition)
                            .toList());
            if (!waits) {
                terminal.say(
                        "Compacting %s in the background. To see how it stands: keelson topic describe %s --storage"
                                .formatted(topic, topic));
                return 0;
            }
            long startNanos = System.nanoTime();
            await(compaction);
            terminal.say("Compacted %s in %s: reclaimed %s, and %s are left, counting one replica."
                    .formatted(
                            topic,
                            Amounts.seconds(System.nanoTime() - startNanos),
                            Amounts.size(compaction.reclaimedBytes()),
                            Amounts.size(compaction.sizeBytes())));
            compaction.holds().forEach(terminal::say);
            if (!compaction.absentNodes().isEmpty()) {
                terminal.say("Not in sync, and so left to compact later: " + Listing.ofNodes(compaction.absentNodes())
                        + ".");
            }
        }
        return 0;
    }

    private void await(Compaction compaction) throws InterruptedException {
        long noticeAtNanos = System.nanoTime() + NOTICE_NANOS;
        double progress = 0;
        try {
            while (!compaction.isDone()) {
                // A leader may finish a pass that it had begun, and start another; and followers may take longer.
                progress = Math.min(0.99, Math.max(progress, compaction.progress()));
                String status = "Compacting %s: %s, %s reclaimed, waiting for %s"
                        .formatted(
                                topic,
                                Amounts.percent(progress),
                                Amounts.size(compaction.reclaimedBytes()),
                                Listing.ofNodes(compaction.busyNodes()));
                if (System.nanoTime() - noticeAtNanos >= 0) {
                    noticeAtNanos = System.nanoTime() + NOTICE_NANOS;
                    if (!Terminal.isInteractive("err")) {
                        terminal.say(status + ".");
                    }
                    compaction.holdsOfUnfinished().forEach(terminal::say);
                }
                if (Terminal.isInteractive("err")) {
                    terminal.showStatus(status);
                }
                Thread.sleep(POLL_MILLIS);
                compaction.refresh();
            }
        } finally {
            terminal.clearStatus();
        }
    }
}
