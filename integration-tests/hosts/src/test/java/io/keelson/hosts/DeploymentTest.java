package io.keelson.hosts;

import static io.keelson.cluster.Sandbox.CHECKOUT;
import static io.keelson.cluster.Sandbox.await;
import static io.keelson.hosts.Hosts.IDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.CheckedLoad;
import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The life of a cluster that the playbooks install from the Debian package. */
class DeploymentTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String VERSION = System.getProperty("keelson.version");
    private static final Path PACKAGE = CHECKOUT.resolve("deploy/dist/target/keelson_" + VERSION + "_all.deb");

    private Hosts hosts;
    private Admin admin;

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void aSecuredClusterIsInstalledSurvivesAPartitionAndIsUpgradedUnderLoad() throws IOException {
        hosts = new Hosts(SANDBOX);
        install();

        Map<String, String> login = login();
        try (Admin opened =
                Admin.builder(login.get("bootstrap.servers")).setAll(login).build()) {
            admin = opened;
            admin.createTopic(NewTopic.named("orders").withPartitions(3));
            List<TopicPartition> orders = partitions().stream()
                    .map(PartitionDescription::topicPartition)
                    .toList();
            try (CheckedLoad load = new CheckedLoad(login, orders, 30)) {
                load.awaitProgress();
                cutOffTheController(load);
                upgrade(load);
                load.finish(
                        admin,
                        () -> IDS.forEach(id -> hosts.shell(id, "systemctl stop keelson")),
                        id -> Hosts.file(id, "var/lib/keelson/data"));
            }
        }
    }

    private void install() throws IOException {
        hosts.writeInventory(PACKAGE, "");
        assertThat(changesIn(hosts.play("install.yml"))).allMatch(count -> count > 0);
        assertThat(changesIn(hosts.play("install.yml"))).containsOnly(0);

        for (int id : IDS) {
            assertThat(hosts.shell(id, "ps -o user= -o args= -p $(cat /run/keelson.pid)"))
                    .startsWith("keelson ")
                    .contains("-jar /usr/lib/keelson/lib/");
            assertThat(Hosts.file(id, "etc/keelson")).isDirectoryNotContaining("glob:**ca-key*");
        }
        Path stranger = hosts.secrets().resolve("client.properties");
        assertThat(hosts.run(
                                CHECKOUT.resolve("keelson"),
                                "topic",
                                "list",
                                "--profile",
                                stranger,
                                "--bootstrap",
                                "10.0.0.1:7400")
                        .exitsWith(1)
                        .err())
                .containsIgnoringCase("log in");
    }

    private void upgrade(CheckedLoad load) throws IOException {
        List<String> before = processIds();
        hosts.writeInventory(nextPackage(), "num.partitions: 7, auto.create.topics.enable: false");
        hosts.play("roll.yml").succeeds();
        load.awaitProgress();

        List<String> after = processIds();
        assertThat(after).doesNotContainAnyElementsOf(before);
        assertThat(IDS)
                .allSatisfy(id ->
                        assertThat(hosts.shell(id, "dpkg-query --show keelson")).endsWith("+next"));
        assertThat(admin.describeCluster().nodes()).allMatch(node -> node.mode() == NodeDescription.Mode.ACTIVE);
        admin.createTopic(NewTopic.named("later"));
        assertThat(admin.describeTopic("later").partitions()).hasSize(7);

        assertThat(changesIn(hosts.play("roll.yml"))).containsOnly(0);
        assertThat(processIds()).isEqualTo(after);
    }

    private void cutOffTheController(CheckedLoad load) {
        int victim = admin.describeCluster().controller().orElseThrow();
        int bystander = victim % 3 + 1;
        assertThat(partitions()).anyMatch(partition -> partition.leader().orElseThrow() == victim);

        hosts.cutOff(victim);
        load.awaitProgress();
        await("the others go on without it")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> partitions().stream()
                        .noneMatch(partition -> partition.isr().contains(victim)));

        // As an interrupted roll would have left it.
        admin.drainNode(bystander, true);
        List<String> before = processIds();
        Run refused = hosts.play("roll.yml", "-e", "keelson_restart=true", "--limit", Hosts.address(bystander));
        assertThat(refused.exitsWith(2).out()).contains("orders-0");
        assertThat(processIds()).isEqualTo(before);

        admin.undrainNode(bystander);
        hosts.reconnect(victim);
        await("it is back in sync")
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .until(() -> partitions().stream().allMatch(PartitionDescription::isFullyInSync));
    }

    /** The same files under a later version. */
    private Path nextPackage() throws IOException {
        Path folder = SANDBOX.newFolder("next");
        Path files = folder.resolve("files");
        Path next = folder.resolve("keelson_" + VERSION + "+next_all.deb");
        hosts.run("dpkg-deb", "--raw-extract", PACKAGE, files).succeeds();
        Path control = files.resolve("DEBIAN/control");
        Files.writeString(control, Files.readString(control).replaceFirst("(?m)^Version: .*", "$0+next"));
        hosts.run("dpkg-deb", "-Znone", "--build", files, next).succeeds();
        return next;
    }

    private Map<String, String> login() throws IOException {
        return Map.of(
                "bootstrap.servers", "10.0.0.1:7400,10.0.0.2:7400,10.0.0.3:7400",
                "security.protocol", "SASL_SSL",
                "ssl.truststore.location", hosts.secrets().resolve("ca.pem").toString(),
                "sasl.username", "admin",
                "sasl.password",
                        Files.readString(hosts.secrets().resolve("admin.password"))
                                .strip());
    }

    private List<PartitionDescription> partitions() {
        return admin.describeTopic("orders").partitions();
    }

    private List<String> processIds() {
        return IDS.stream()
                .map(id -> Run.read(Hosts.file(id, "run/keelson.pid")))
                .toList();
    }

    /** How many tasks changed something, for each host. */
    private static List<Integer> changesIn(Run playbook) {
        List<Integer> counts = Pattern.compile("ok=\\d+ +changed=(\\d+)")
                .matcher(playbook.succeeds().out())
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .toList();
        assertThat(counts).hasSameSizeAs(IDS);
        return counts;
    }
}
