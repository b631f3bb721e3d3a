package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SetAsideCopyTest {
    private final TestNode node = new TestNode(Map.of());

    @Test
    void aCopyFromAnEarlierRunIsDiscardedOnlyOnceTheLogHasOpenedAndIsInSync() throws IOException {
        node.write(node.createTopic("orders", 1), List.of("a"));
        node.stop();
        Path data = Path.of("/data");
        String log = node.disk.list(data).stream()
                .filter(name -> name.startsWith("orders-0"))
                .findFirst()
                .orElseThrow();
        Path copy = data.resolve(log + ".aside-1");
        node.disk.createFolder(copy);

        node.holdDisk();
        node.start();
        assertThat(node.disk.exists(copy)).isTrue();
        node.releaseDisk();

        node.await("the copy is gone", () -> !node.disk.exists(copy));
    }
}
