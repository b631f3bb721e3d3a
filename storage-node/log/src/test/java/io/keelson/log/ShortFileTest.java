package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.log.disk.SmallFile;
import io.keelson.model.CannotRunException;
import io.keelson.replication.log.LogFault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A small file whose checksum is right, and whose body ends too soon, is as damaged as any other. */
class ShortFileTest {
    private static final int FRAME_BYTES = 12;

    @ParameterizedTest
    @ValueSource(strings = {"identity", "clean-stop", "checkpoint", "scrub", "manifest", "epochs", ".snapshot"})
    void atEveryLength(String name) throws IOException {
        for (int keptBytes = 0; ; keptBytes++) {
            TestNode node = stoppedNode();
            Path file = node.disk.filesUnder(TestNode.DATA).stream()
                    .filter(path -> path.toString().endsWith(name))
                    .findFirst()
                    .orElseThrow();
            ByteBuffer whole = node.disk.durableBytes(file);
            if (keptBytes == whole.remaining() - FRAME_BYTES) {
                return;
            }
            new SmallFile(whole.getInt(), whole.getInt()).replace(node.disk, file, whole.slice(8, keptBytes));

            switch (name) {
                case "identity" ->
                    assertThatThrownBy(node::start)
                            .isInstanceOf(CannotRunException.class)
                            .hasMessageContaining("damaged identity");
                case "manifest" -> {
                    LogFault fault = node.start().failToOpen();
                    assertThat(fault.kind()).isEqualTo(LogFault.Kind.DAMAGED);
                    assertThat(fault.description()).contains("shorter than its format needs");
                }
                default -> assertThat(node.valuesOf(node.start().open())).containsExactly("2", "3");
            }
        }
    }

    private static TestNode stoppedNode() throws IOException {
        LoneLeader leader = LoneLeader.start(new TestNode(1), "cleanup.policy=compact");
        leader.write(Keyed.batch("a=1", "a=2").withProducer(7, (short) 0, 0));
        leader.compact();
        leader.write("a=3");
        leader.node.stop();
        Bookmark.afterPassOf(1).write(leader.node.disk, TestNode.DATA);
        return leader.node;
    }
}
