package io.keelson.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.access.AccessEnvironment;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.QuotaChange;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.Verifier;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.security.Acls;
import io.keelson.security.Quotas;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Scram;
import io.keelson.security.sasl.ScramProof;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.MemoryNetwork;
import io.keelson.wire.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A whole node with two data loops, on a manual clock and a disk and a network in memory. Node 1 is the only voter. */
public class MemoryNode {
    public static final long PATIENCE_MILLIS = 20_000;

    /** The settings of a node that asks for logins. */
    public static final Map<String, String> SECURED = Map.of(
            "listener.security.protocol.map",
            "CLIENT:SASL_PLAINTEXT,KAFKA:SASL_PLAINTEXT",
            "offsets.topic.num.partitions",
            "1",
            "transaction.state.log.num.partitions",
            "1");

    /** Of every user that {@link #addUser} makes. */
    public static final String PASSWORD = "correct horse";

    private static final UserChange VERIFIERS = Scram.passwordOf("", PASSWORD, new Random(0));
    private static final Map<List<Object>, byte[]> SALTED = new HashMap<>();

    public final ManualLoop loop;
    public final MemoryDisk disk = new MemoryDisk();

    public final List<String> audit = new ArrayList<>();
    protected final MemoryNetwork network;
    protected final NodeConfig config;
    private final MemoryRaftStore raftStore = new MemoryRaftStore();
    private final Random random;
    private final List<Runnable> heldDiskWork = new ArrayList<>();
    protected MetricRegistry metrics;
    protected Node node;
    private boolean isDiskHeld;
    private Predicate<Object> isLost = message -> false;

    protected MemoryNode(Map<String, String> settings) {
        this(new ManualLoop(), settings);
    }

    /** Another node of the first one's cluster. */
    protected MemoryNode(int id, MemoryNode first, Map<String, String> settings) {
        this(id, first.loop, first.network, settings);
    }

    private MemoryNode(ManualLoop loop, Map<String, String> settings) {
        this(1, loop, new MemoryNetwork(loop), settings);
    }

    private MemoryNode(int id, ManualLoop loop, MemoryNetwork network, Map<String, String> settings) {
        this.loop = loop;
        this.network = network;
        this.random = new Random(id);
        Map<String, String> all = new TreeMap<>(settings);
        all.put("node.id", String.valueOf(id));
        all.put("data.dir", "data");
        all.put("controller.quorum.voters", "1@node1:2");
        all.put("listeners", "CLIENT://node%d:1,PEER://node%d:2,KAFKA://node%d:3".formatted(id, id, id));
        this.config = new NodeConfig(NodeSettings.CATALOG.parse(all), Path.of("/"));
    }

    public void start() {
        metrics = new MetricRegistry();
        node = new Node(
                config,
                new NodeEnvironment(
                        newLane(),
                        List.of(newLane(), newLane()),
                        disk,
                        this::onDisk,
                        loop,
                        (folder, raft) -> raftStore,
                        random,
                        access(),
                        metrics));
        network.listen(config.listener(ListenerAddress.Name.PEER), node.peerEndpoints());
        serveClients();
        node.start();
        await("the node registers", () -> node.view().nodeEpoch().isPresent());
        loop.advance(100);
    }

    /** The audit log goes to {@link #audit}. A password file is not read: its name is the password. */
    private AccessEnvironment access() {
        Random secrets = new Random(config.nodeId());
        return new AccessEnvironment(
                loop,
                secrets,
                Optional.of((line, isVital) -> audit.add(line)),
                Optional.empty(),
                config.settings()
                        .find(AccessSettings.FIRST_ADMIN_PASSWORD_FILE)
                        .map(password -> Scram.passwordOf("admin", password, secrets)));
    }

    /** With every right. */
    public Broker broker() {
        Station first = node.stations().get(0);
        return first.brokerFor(first.gate().own());
    }

    /** Creates or keeps the user, and leaves it exactly these rights. */
    public void addUser(String name, List<String> rights) {
        change(done -> broker().security()
                .alterUsers(
                        AlterUsersRequest.newBuilder()
                                .addChanges(VERIFIERS.toBuilder().setName(name))
                                .build(),
                        done));
        AlterAclsRequest.Builder acls = AlterAclsRequest.newBuilder().addAllAdd(Acls.allOf(name, rights));
        node.view().image().security().permissions().all().stream()
                .filter(acl -> acl.getPrincipal().equals("User:" + name))
                .forEach(acls::addRemove);
        change(done -> broker().security().alterAcls(acls.build(), done));
    }

    public void deleteUser(String name) {
        UserChange.Builder deletion = UserChange.newBuilder()
                .setName(name)
                .addRemove(Verifier.Hash.SHA_256)
                .addRemove(Verifier.Hash.SHA_512);
        change(done -> broker().security()
                .alterUsers(AlterUsersRequest.newBuilder().addChanges(deletion).build(), done));
    }

    public void setQuota(String user, String limit, long value) {
        QuotaChange.Builder quota =
                QuotaChange.newBuilder().setTenant(Quotas.tenant(user, null)).putSet(limit, value);
        change(done -> broker().security()
                .alterQuotas(AlterQuotasRequest.newBuilder().addChanges(quota).build(), done));
    }

    /** A client's end of SCRAM-SHA-256. */
    public static Conversation proofOf(String user, String password) {
        return new ScramProof(
                Scram.SHA_256,
                user,
                (salt, iterations) -> SALTED.computeIfAbsent(
                        List.of(salt, password), any -> Scram.SHA_256.salted(password, salt.toByteArray(), iterations)),
                "nonce");
    }

    private void change(Consumer<Consumer<ChangeResponse>> call) {
        assertThat(ask(call).getFailure().getMessage()).isEmpty();
        loop.advance(10);
    }

    /** Makes a call that answers once, and waits for that. */
    public <T> T ask(Consumer<Consumer<T>> call) {
        List<T> answers = new ArrayList<>();
        call.accept(answers::add);
        await("an answer", () -> !answers.isEmpty());
        return answers.get(0);
    }

    /** Called for each run, before it starts. */
    protected void serveClients() {}

    /** The listeners stay open, as a server's do until its node has stopped. */
    public void stop() {
        AtomicBoolean stopped = new AtomicBoolean();
        node.stop(() -> stopped.set(true));
        await("the node stops", stopped::get);
    }

    public void holdDisk() {
        isDiskHeld = true;
    }

    public void releaseDisk() {
        isDiskHeld = false;
        heldDiskWork.forEach(loop::execute);
        heldDiskWork.clear();
    }

    /** As if its process had died. It must not be used again. */
    public void kill() {
        network.kill(config.listener(ListenerAddress.Name.PEER));
        isDiskHeld = true;
        lose(message -> true);
    }

    /** Holds back all that travels between the two, as a cut cable would. */
    public void cutFrom(MemoryNode other) {
        Address here = config.listener(ListenerAddress.Name.PEER);
        Address there = other.config.listener(ListenerAddress.Name.PEER);
        network.silence(here, there);
        network.silence(there, here);
    }

    /** From now on, these messages to other nodes never arrive. */
    public void lose(Predicate<Object> messages) {
        isLost = messages;
    }

    public void await(String what, BooleanSupplier condition) {
        loop.runUntil(what, PATIENCE_MILLIS, condition);
    }

    public Object gauge(String name) {
        return metrics.getGauges().get(name).getValue();
    }

    public long produceBytes() {
        return metrics.counter("broker.produce.queued.bytes").getCount();
    }

    public long publishBytes() {
        return metrics.counter("broker.publish.queued.bytes").getCount();
    }

    public long fetchBytes() {
        return metrics.counter("broker.fetch.queued.bytes").getCount();
    }

    private void onDisk(Runnable work) {
        if (isDiskHeld) {
            heldDiskWork.add(work);
        } else {
            loop.execute(work);
        }
    }

    private NodeEnvironment.Lane newLane() {
        Dialer dialer = network.dialer(config.listener(ListenerAddress.Name.PEER));
        return new NodeEnvironment.Lane(new WatchedLoop(loop), new Dialer() {
            @Override
            public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
                return new LossyLink<>(dialer.dial(address, route, listener));
            }
        });
    }

    private final class LossyLink<T> extends ForwardingLink<T> {
        private final Link<T> link;

        LossyLink(Link<T> link) {
            this.link = link;
        }

        @Override
        public void send(T message) {
            if (!isLost.test(message)) {
                link.send(message);
            }
        }

        @Override
        protected Link<T> delegate() {
            return link;
        }
    }
}
