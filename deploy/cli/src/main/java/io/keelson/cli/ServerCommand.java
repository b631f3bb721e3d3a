package io.keelson.cli;

import io.keelson.server.Server;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs one node until a signal stops it. */
@Command(name = "server", description = "Runs one node. SIGTERM or Ctrl-C hands its leadership over and stops it.")
final class ServerCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE.properties", description = "The node's settings; docs/settings.md lists them.")
    private Path propertiesFile = Path.of("");

    @Override
    public Integer call() throws InterruptedException {
        Logging.forNode();
        Server server = Server.start(propertiesFile);
        Runtime.getRuntime().addShutdownHook(new Thread(server::stop, "stop"));
        Thread.currentThread().join();
        return 0;
    }
}
