package io.keelson.console;

import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads for requests that block. Each kind has its own, so that calls which wait for a sick cluster keep neither
 * the pages nor Prometheus waiting. They end when they are idle.
 */
record Workers(Pool brief, Pool scraping, Pool slow) {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final int MAX_WAITING = 64;
    private static final long IDLE_SECONDS = 120;

    Workers() {
        this(new Pool("page", 1), new Pool("scrape", 1), new Pool("api", 4));
    }

    void close() {
        Stream.of(brief, scraping, slow).forEach(pool -> pool.threads.shutdownNow());
    }

    /** One kind's threads, and its queue. */
    static final class Pool {
        private final ThreadPoolExecutor threads;

        private Pool(String kind, int count) {
            threads = new ThreadPoolExecutor(
                    count,
                    count,
                    IDLE_SECONDS,
                    TimeUnit.SECONDS,
                    new ArrayBlockingQueue<>(MAX_WAITING),
                    new DefaultThreadFactory("keelson-http-" + kind, true));
            threads.allowCoreThreadTimeOut(true);
        }

        void run(Request request, Supplier<Response> work, Consumer<Response> reply) {
            try {
                threads.execute(() -> reply.accept(attempt(request, work)));
            } catch (RejectedExecutionException full) {
                reply.accept(Response.text(503, "The node has as many requests waiting as it may. Try again shortly."));
            }
        }

        /** A worker touches none of the node's state, so a fault in one need not halt it. */
        private static Response attempt(Request request, Supplier<Response> work) {
            try {
                return work.get();
            } catch (HttpException refused) {
                return refused.response();
            } catch (RuntimeException fault) {
                LOG.error("Could not answer {}, for a fault in Keelson itself", request, fault);
                return Response.text(500, "That was a fault in Keelson itself. Please report it, with the node's log.");
            }
        }
    }
}
