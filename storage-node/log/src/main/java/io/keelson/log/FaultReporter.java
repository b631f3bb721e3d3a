package io.keelson.log;

import io.keelson.log.disk.DamageException;
import io.keelson.model.UserText;
import io.keelson.replication.log.LogFault;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what a disk job threw into a fault, and tells the operator. Any loop may use it. */
final class FaultReporter {
    private static final Logger LOG = LoggerFactory.getLogger(FaultReporter.class);

    private FaultReporter() {}

    static LogFault report(LogName name, IOException cause, LogMetrics metrics) {
        LogFault fault = cause instanceof DamageException
                ? new LogFault(
                        LogFault.Kind.DAMAGED, "The log of %s is damaged: %s.".formatted(name, cause.getMessage()))
                : new LogFault(
                        LogFault.Kind.IO_ERROR,
                        "The disk failed under the log of %s, in the folder %s: %s."
                                .formatted(name, name.folderName(), UserText.escape(cause.toString())));
        metrics.faults().inc();
        LOG.error("{} This replica is offline.", fault.description());
        return fault;
    }
}
