package io.keelson.console;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Node;
import io.keelson.broker.NodeConfig;
import io.keelson.console.api.Desks;
import io.keelson.console.metrics.JvmMetrics;
import io.keelson.console.metrics.LoopWatch;
import io.keelson.console.metrics.Scrapes;
import io.keelson.console.metrics.Survey;
import io.keelson.loop.Loop;
import io.keelson.wire.tls.Tls;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What watches a node from outside its loops, for JMX and for the HTTP port if there is one. */
public final class Observatory implements AutoCloseable {
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("keelson-survey", true));
    private final List<LoopWatch> loops = new ArrayList<>();
    private final Desks desks;
    private final Scrapes scrapes;

    /** The loops go by their kind. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public Observatory(
            NodeConfig config,
            Node node,
            Map<String, List<Loop>> loopsByKind,
            Optional<Tls> peerTls,
            MetricRegistry metrics) {
        desks = new Desks(config, peerTls, node::view);
        scrapes = new Scrapes(metrics, new Survey(config.settings(), node, desks, thread, metrics));
        loopsByKind.forEach((kind, all) -> all.forEach(loop -> loops.add(LoopWatch.start(kind, loop, metrics))));
        JvmMetrics.register(metrics);
        thread.scheduleWithFixedDelay(desks::closeIdle, 1, 1, TimeUnit.MINUTES);
    }

    @Override
    public void close() {
        thread.shutdownNow();
        desks.close();
    }

    List<LoopWatch> loops() {
        return loops;
    }

    Desks desks() {
        return desks;
    }

    Scrapes scrapes() {
        return scrapes;
    }
}
