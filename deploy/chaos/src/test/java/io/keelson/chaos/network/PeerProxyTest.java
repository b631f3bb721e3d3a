package io.keelson.chaos.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.MessageLite;
import io.keelson.model.Address;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.ReplicationHello;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PeerProxyTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final int NODE = 1;
    private static final byte[] HANDSHAKE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0".getBytes(UTF_8);

    private final Cuts cuts = new Cuts();
    private final BlockingQueue<String> failures = new LinkedBlockingQueue<>();
    private final List<Socket> sockets = new ArrayList<>();
    private ServerSocket node;
    private int frontPort;
    private PeerProxy proxy;

    private record Connection(Socket dialler, Socket accepted) {}

    @BeforeEach
    void start() throws IOException {
        node = new ServerSocket(0, 10, LOOPBACK);
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            frontPort = free.getLocalPort();
        }
        String host = LOOPBACK.getHostAddress();
        proxy = new PeerProxy(
                NODE,
                new Address(host, frontPort),
                new Address(host, node.getLocalPort()),
                cuts,
                Interception.NONE,
                failures::add);
        proxy.open();
    }

    @AfterEach
    void stop() throws IOException {
        cuts.mendAll();
        proxy.refuse();
        node.close();
        sockets.forEach(Relay::close);
    }

    @Test
    void aCutHoldsOneDiallersBytesAndCloseUntilItIsMended() throws IOException {
        cuts.cut(2, NODE);
        Connection cut = connect(controlHello(2));
        cut.dialler().shutdownOutput();
        Connection spared = connect(replicationHello(3));

        assertReceives(spared.accepted(), replicationHello(3));
        cut.accepted().getOutputStream().write(7);
        assertThat(cut.dialler().getInputStream().read())
                .as("the other direction")
                .isEqualTo(7);
        assertSilent(cut.accepted());

        cuts.mendAll();
        assertThat(cut.accepted().getInputStream().readAllBytes()).isEqualTo(controlHello(2));
    }

    @Test
    void aCutFromTheNodeHoldsItsAnswers() throws IOException {
        Connection connection = connect(replicationHello(3));
        assertReceives(connection.accepted(), replicationHello(3));

        cuts.cut(NODE, 3);
        connection.accepted().getOutputStream().write(7);
        connection.accepted().close();
        assertSilent(connection.dialler());

        cuts.mendAll();
        assertThat(connection.dialler().getInputStream().readAllBytes()).containsExactly(7);
    }

    @Test
    void aCutAlsoHoldsCallsToCoordinators() throws IOException {
        cuts.cut(2, NODE);
        byte[] call = framed(LeaderCall.newBuilder()
                .setPartition(new PartitionId(new TopicId(5, 6), 1).toProto())
                .setSenderId(2)
                .build());
        Connection connection = connect(call);
        assertSilent(connection.accepted());

        cuts.mendAll();
        assertReceives(connection.accepted(), call);
    }

    @Test
    void aNodeThatHasClosedItsPortIsRefused() throws IOException {
        node.close();

        assertThat(dial().getInputStream().read()).isEqualTo(-1);
        assertThatThrownBy(this::dial).isInstanceOf(ConnectException.class);
    }

    @Test
    void aDiallerThatCannotBeNamedFailsTheRun() throws Exception {
        connect(framed(ControlMessage.getDefaultInstance()));

        assertThat(failures.take()).contains("cannot tell who dialled");
    }

    private Socket dial() throws IOException {
        Socket dialler = new Socket(LOOPBACK, frontPort);
        sockets.add(dialler);
        return dialler;
    }

    private Connection connect(byte[] hello) throws IOException {
        Socket dialler = dial();
        dialler.getOutputStream().write(HANDSHAKE);
        Socket accepted = node.accept();
        sockets.add(accepted);
        assertReceives(accepted, HANDSHAKE);
        dialler.getOutputStream().write(hello);
        return new Connection(dialler, accepted);
    }

    private static void assertReceives(Socket socket, byte[] expected) throws IOException {
        assertThat(socket.getInputStream().readNBytes(expected.length)).isEqualTo(expected);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(100);
        assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(0);
    }

    private static byte[] controlHello(int nodeId) throws IOException {
        return framed(ControlMessage.newBuilder()
                .setHello(ControlHello.newBuilder()
                        .setClusterId("c")
                        .setNodeId(nodeId)
                        .setPeerAddress("host:1"))
                .build());
    }

    private static byte[] replicationHello(int leaderId) throws IOException {
        return framed(LeaderFrame.newBuilder()
                .setHello(ReplicationHello.newBuilder()
                        .setClusterId("c")
                        .setLeaderId(leaderId)
                        .setLeaderNodeEpoch(2)
                        .setFollowerNodeEpoch(9))
                .build());
    }

    /** The message's header and its body, each in a DATA frame of its own. */
    private static byte[] framed(MessageLite message) throws IOException {
        byte[] header =
                ByteBuffer.allocate(5).putInt(1, message.getSerializedSize()).array();
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (byte[] part : List.of(header, message.toByteArray())) {
            frames.write(
                    ByteBuffer.allocate(9).putInt(part.length << 8).putInt(5, 3).array());
            frames.write(part);
        }
        return frames.toByteArray();
    }
}
