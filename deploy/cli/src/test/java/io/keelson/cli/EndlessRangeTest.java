package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.keelson.client.Consumer;
import io.keelson.client.KeelsonException;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class EndlessRangeTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final AtomicBoolean hasNewLeader = new AtomicBoolean();

    @Test
    void aLeaderThatDiesAsItIsAskedForEarlierRecordsDoesNotEndTheCommand() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(), OutputStream.nullOutputStream(), new PrintStream(err, true, UTF_8));
        Consumer<?, ?> consumer = (Consumer<?, ?>) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Consumer.class},
                (proxy, method, arguments) -> answer(method.getName()));
        EndlessRange range = new EndlessRange(consumer, terminal, false, true);

        await().pollInSameThread().until(() -> {
            range.afterPoll(true);
            return err.toString(UTF_8).contains("It has earlier records");
        });
    }

    private Object answer(String method) {
        return switch (method) {
            case "assignment" -> Set.of(ORDERS);
            case "currentLag" -> OptionalLong.of(0);
            case "position" -> Position.at(5);
            case "beginningOffsets" -> {
                if (!hasNewLeader.getAndSet(true)) {
                    throw new KeelsonException(Reason.NO_LEADER, "orders-0 has no leader.");
                }
                yield Map.of(ORDERS, 0L);
            }
            default -> throw new UnsupportedOperationException(method);
        };
    }
}
