package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.tools.Amounts;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Waits for the cluster to finish some work, and meanwhile says how many partitions are moving and what is stuck. */
final class MoveWatch {
    private static final long LOOK_INTERVAL_MILLIS = 250;
    private static final int LOOKS_PER_NOTICE = 20;

    private final Admin admin;
    private final Terminal terminal;
    private String lastNotice = "";

    MoveWatch(Admin admin, Terminal terminal) {
        this.admin = admin;
        this.terminal = terminal;
    }

    void until(BooleanSupplier isDone) throws InterruptedException {
        for (int looks = 1; !isDone.getAsBoolean(); looks++) {
            if (looks % LOOKS_PER_NOTICE == 0) {
                report();
            }
            Thread.sleep(LOOK_INTERVAL_MILLIS);
        }
    }

    long movingCount() {
        return admin.describeAllTopics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.move().isPresent())
                .count();
    }

    private void report() {
        String notice = "Waiting, with %s under way. Ctrl-C stops only the waiting."
                        .formatted(Amounts.count(movingCount(), "move"))
                + admin.planBalance().obstacles().stream()
                        .map(obstacle -> " " + obstacle)
                        .collect(Collectors.joining());
        if (!notice.equals(lastNotice)) {
            lastNotice = notice;
            terminal.say(notice);
        }
    }
}
