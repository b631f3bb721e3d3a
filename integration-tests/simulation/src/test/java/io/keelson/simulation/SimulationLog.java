package io.keelson.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.keelson.simulation.world.Timeline;
import org.slf4j.LoggerFactory;

/**
 * Prints the log lines of all simulated processes, stamped with simulated time. It is silent unless it is turned on.
 */
public final class SimulationLog extends AppenderBase<ILoggingEvent> {
    public static void turnOn() {
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.keelson")).setLevel(Level.DEBUG);
    }

    @Override
    protected void append(ILoggingEvent event) {
        System.out.println(Timeline.whereabouts() + " " + event.getFormattedMessage());
    }
}
