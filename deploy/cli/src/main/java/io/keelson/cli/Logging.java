package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Sends the log to standard error. Logback finds this class as a service, which spares each start an XML parser. Client
 * commands report their own failures, so they log only errors; {@code KEELSON_LOG_LEVEL} overrides that.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    @Override
    public ExecutionStatus configure(LoggerContext logback) {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(logback);
        encoder.setCharset(UTF_8);
        encoder.setPattern("%date{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level [%thread] %logger{0}: %message%n");
        encoder.start();
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(logback);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        logback.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        setLevels(logback, Level.ERROR, Level.ERROR);

        // gRPC logs through java.util.logging.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    /** Sets the log up, before a library can write to it in a format of its own. */
    static void forClient() {
        LoggerFactory.getILoggerFactory();
    }

    static void forNode() {
        setLevels((LoggerContext) LoggerFactory.getILoggerFactory(), Level.INFO, Level.WARN);
    }

    private static void setLevels(LoggerContext logback, Level own, Level libraries) {
        logback.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(libraries);
        logback.getLogger("io.keelson").setLevel(Level.toLevel(System.getenv("KEELSON_LOG_LEVEL"), own));
    }
}
