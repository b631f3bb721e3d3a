package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import io.keelson.cli.lines.TextFormat;
import io.keelson.client.Acks;
import io.keelson.client.GroupMetadata;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.SendCallback;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.tools.CommandFailedException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Failures that come late, and must not end in success. */
class ExitStatusTest {
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final OutputStream abandonedPipe = new OutputStream() {
        @Override
        public void write(int oneByte) throws IOException {
            throw new StandardOutput.ReaderGoneException();
        }
    };
    private final Terminal terminal = new Terminal(
            new ByteArrayInputStream("a\n".getBytes(UTF_8)), abandonedPipe, new PrintStream(err, true, UTF_8));

    @Test
    void aReaderThatHasLeftDoesNotMakeAClusterHealthy() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress("127.0.0.1", 0));
            String address = "127.0.0.1:" + notListening.getLocalPort();

            assertThat(Keelson.run(terminal, "cluster", "health", "--json", "--bootstrap", address))
                    .isOne();
        }
    }

    @Test
    void produceWaitsForTheLeadersLastWordAndFailsIfRecordsWereLostAfterTheirReceipts() {
        Troubles troubles = new Troubles(terminal);
        Upload upload = new Upload(new LateRefuser(troubles), "orders", new TextFormat(null), terminal, troubles);

        assertThatThrownBy(upload::run).isInstanceOf(CommandFailedException.class);
        assertThat(err.toString(UTF_8)).startsWith("Warning: The disk is full.");
    }

    /** A producer with acks=0 whose leader is slow to refuse, so that only a close with no timeout hears it. */
    private record LateRefuser(Troubles troubles) implements Producer<byte[], byte[]> {
        @Override
        public CompletableFuture<Receipt> send(ProducerRecord<byte[], byte[]> record) {
            return CompletableFuture.completedFuture(new Receipt(
                    new TopicPartition(record.topic(), 0), "id", OptionalLong.empty(), OptionalInt.empty(), Acks.NONE));
        }

        @Override
        public void send(ProducerRecord<byte[], byte[]> record, SendCallback callback) {
            callback.onOutcome(send(record).join(), null);
        }

        @Override
        public void flush() {}

        @Override
        public void initTransactions() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void beginTransaction() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, GroupMetadata group) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void commitTransaction() {
            throw new UnsupportedOperationException();
        }

        @Override
        public TransactionOutcome abortTransaction() {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<PartitionDescription> partitionsFor(String topic) {
            return List.of();
        }

        @Override
        public MetricRegistry metrics() {
            return new MetricRegistry();
        }

        @Override
        public void close() {
            troubles.onLoss(new Trouble(Reason.UNAVAILABLE, "The disk is full."));
        }

        @Override
        public void close(Duration timeout) {}
    }
}
