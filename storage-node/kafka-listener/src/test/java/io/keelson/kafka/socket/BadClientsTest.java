package io.keelson.kafka.socket;

import static io.keelson.kafka.Traffic.FETCH_VERSION;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.partitionsOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.read;
import static io.keelson.kafka.Traffic.valuesOf;
import static io.keelson.kafka.Traffic.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.keelson.batch.Batches;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

class BadClientsTest {
    private static final int LARGE_BYTES = 9 << 20;

    private final KafkaNode node = new KafkaNode(Map.of("max.connections", "8", "connections.max.idle.ms", "60000"));
    private final KafkaClient bystander = node.connect();
    private final ch.qos.logback.classic.Logger logger =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Switchboard.class);
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();

    @BeforeEach
    void listen() {
        node.createTopic("orders", 1);
        log.start();
        logger.addAppender(log);
    }

    @AfterEach
    void othersHaveNoticedNothing() {
        logger.detachAppender(log);
        write(bystander, "orders", 0, "still here");
        assertThat(node.count("kafka.faults")).isZero();
    }

    static Stream<Arguments> nonsense() {
        MetadataRequestData many = new MetadataRequestData()
                .setTopics(Collections.nCopies(30_000, new MetadataRequestTopic().setName("a")));
        return Stream.of(
                arguments(hex("7fffffff"), "a request of 2147483647 bytes"),
                arguments(hex("ffffffff"), "a request of -1 bytes"),
                arguments(hex("00000002 0012"), "a request of 2 bytes"),
                arguments("GET / HTTP/1.1\r\n".getBytes(UTF_8), "HTTP or gRPC"),
                arguments("PRI * HTTP/2.0\r\n".getBytes(UTF_8), "HTTP or gRPC"),
                arguments(hex("16030102 00"), "TLS"),
                arguments(hex("0000000a 0309 0000 00000001 ffff"), "API key 777"),
                arguments(hex("0000000a 0003 0063 00000001 ffff"), "version 99 of Metadata"),
                arguments(
                        hex("0000000e 0003 0001 00000001 ffff 7fffffff"), "Metadata request of version 1 is malformed"),
                arguments(hex("0000000a 0003 0001 00000001 7fff"), "malformed"),
                arguments(hex("00000010 0003 0009 00000001 ffff ffffffffffff"), "more than five bytes"),
                arguments(KafkaClient.frameOf(many, 1, 1), "more than 25000 names"),
                arguments(KafkaClient.frameOf(fetch("orders", new long[90_000]), 4, 1), "more than 250000 fields"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("nonsense")
    void whatIsNoRequestEndsItsConnectionWithOneLine(byte[] bytes, String words) {
        KafkaClient client = node.connect().sendBytes(bytes);
        assertThat(client.isOpen()).isFalse();
        assertThat(lines()).singleElement().asString().contains(words);
    }

    @Test
    void aClientThatLeavesInMidRequestIsMentionedAndOneThatLeavesBetweenThemIsNot() {
        node.connect().send(new ApiVersionsRequestData(), 0).close();
        node.connect().sendBytes(hex("00000100 0003")).close();
        assertThat(lines()).singleElement().asString().contains("in the middle of a request");
    }

    @Test
    void aClientIdCannotForgeALine() {
        node.connect().sendBytes(hex("0000000c 0012 0000 00000001 0002 0a41 ffffffff"));
        assertThat(lines()).singleElement().asString().contains("'\\u" + "000aA'");
    }

    @Test
    void aFloodOfBadConnectionsIsSummedUp() {
        IntStream.range(0, 100).forEach(each -> node.connect().sendBytes(hex("ffffffff")));
        node.loop.advance(1000);
        assertThat(lines()).hasSize(21).last().asString().contains("80 more");
    }

    @Test
    void connectionsBeyondTheLimitAreClosedAndIdleOnesInTime() {
        List<KafkaClient> clients = Stream.generate(node::connect).limit(8).toList();
        assertThat(clients).map(KafkaClient::isOpen).containsExactly(true, true, true, true, true, true, true, false);
        clients.get(0).send(fetch("orders", 0).setMaxWaitMs(600_000), FETCH_VERSION);
        node.loop.advance(50_000);
        bystander.call(new ApiVersionsRequestData(), 0);
        node.loop.advance(12_000);
        assertThat(clients).filteredOn(KafkaClient::isOpen).containsExactly(clients.get(0));
    }

    @Test
    void aClaimOfALargeRequestTakesNoMemory() {
        List<KafkaClient> clients = Stream.generate(() -> node.connect().sendBytes(hex("00ffffff")))
                .limit(7)
                .toList();
        node.loop.advance(10_000);
        assertThat(clients).allMatch(KafkaClient::isBeingRead).allMatch(KafkaClient::isOpen);
    }

    @Test
    void requestsThatStopHalfWayGiveTheirMemoryUpToOneThatGoesOn() {
        byte[] half =
                ByteBuffer.allocate(LARGE_BYTES).putInt(LARGE_BYTES + 1000).array();
        List<KafkaClient> stalled =
                Stream.generate(() -> node.connect().sendBytes(half)).limit(2).toList();
        byte[] frame = KafkaClient.frameOf(produce("orders", 0, Batches.of("x".repeat(500_000))), 3, 5);
        KafkaClient honest = node.connect().sendBytes(Arrays.copyOf(frame, 1000));
        assertThat(honest.isBeingRead()).isFalse();
        write(bystander, "orders", 0, "small requests pass");

        node.await("it is read again", honest::isBeingRead);
        assertThat(honest.sendBytes(Arrays.copyOfRange(frame, 1000, frame.length))
                        .receiveBytes()
                        .getInt())
                .isEqualTo(5);
        assertThat(stalled).filteredOn(KafkaClient::isOpen).hasSize(1);
        assertThat(lines()).singleElement().asString().contains("did not move");
    }

    @Test
    void aLargeRequestThatIsOnlySlowIsLeftToFinish() {
        byte[] half = ByteBuffer.allocate(LARGE_BYTES).putInt(15 << 20).array();
        List<KafkaClient> both =
                Stream.generate(() -> node.connect().sendBytes(half)).limit(2).toList();
        assertThat(node.connect().sendBytes(Arrays.copyOf(half, 1000)).isBeingRead())
                .isFalse();
        for (int step = 0; step < 60; step++) {
            both.stream().filter(KafkaClient::isBeingRead).forEach(slow -> slow.sendBytes(new byte[50_000]));
            node.loop.advance(100);
        }
        assertThat(lines()).isEmpty();
    }

    @Test
    void whenWaitingRequestsFillTheirMemoryTheHeaviestGoesAndNotTheNewcomer() {
        node.createTopic("wide", 100);
        FetchRequestData padded = fetch("orders", 0).setMaxWaitMs(Integer.MAX_VALUE);
        padded.unknownTaggedFields().add(new RawTaggedField(99, new byte[LARGE_BYTES]));
        List<KafkaClient> heavy = Stream.generate(() -> node.connect().send(padded, FETCH_VERSION))
                .limit(2)
                .toList();

        assertThat(partitionsOf(bystander.call(fetch("wide", new long[100]), FETCH_VERSION)))
                .hasSize(100);
        assertThat(heavy).filteredOn(KafkaClient::isOpen).hasSize(1);
        assertThat(lines()).singleElement().asString().contains("this was the largest");
    }

    @Test
    void readersThatStopReadingGiveTheirMemoryUpToOneThatGoesOn() {
        IntStream.range(0, 4).forEach(each -> write(bystander, "orders", 0, "x".repeat(1_000_000)));
        FetchRequestData all = fetch("orders", 0).setMaxWaitMs(10_000);
        all.topics().get(0).partitions().get(0).setPartitionMaxBytes(Integer.MAX_VALUE);
        IntStream.range(0, 6)
                .forEach(each -> node.connect(new EmbeddedChannel(new Deaf())).send(all, FETCH_VERSION));
        assertThat(node.fetchBytes()).isBetween(16L << 20, 21L << 20);

        assertThat(valuesOf(read(bystander, all))).hasSize(4);
        assertThat(lines()).isNotEmpty().allMatch(line -> line.contains("stopped reading"));
    }

    private List<String> lines() {
        return log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    /** A socket whose other end takes nothing. */
    private static final class Deaf extends ChannelOutboundHandlerAdapter {
        @Override
        public void flush(ChannelHandlerContext context) {}
    }
}
