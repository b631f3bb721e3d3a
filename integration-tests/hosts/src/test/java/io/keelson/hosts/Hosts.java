package io.keelson.hosts;

import static io.keelson.cluster.Sandbox.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three machines with nothing of Keelson on them, each in its own network namespace, and an operator's inventory. */
final class Hosts {
    static final List<Integer> IDS = List.of(1, 2, 3);

    private static final Duration PLAYBOOK_PATIENCE = Duration.ofMinutes(8);

    private final Sandbox sandbox;
    private final Path desk;

    Hosts(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        this.desk = sandbox.newFolder("operator");
        assertThat(NetworkInterface.getByName("lan"))
                .as("the private network that src/test/rig/bin/java makes")
                .isNotNull();
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", desk.resolve("key"))
                .succeeds();
        Path script = Path.of("src/test/rig/host").toRealPath();
        for (int id : IDS) {
            run(script, id, sandbox.newFolder("host-" + id), desk.resolve("key.pub"), CHECKOUT)
                    .awaitErr("Server listening");
        }
    }

    static String address(int id) {
        return "10.0.0." + id;
    }

    /** Where the test finds one of the host's files. */
    static Path file(int id, String path) {
        return Path.of("/run/host-" + id, path);
    }

    Path secrets() {
        return desk.resolve("keelson-secrets");
    }

    void writeInventory(Path debianPackage, String settings) throws IOException {
        String hosts = IDS.stream()
                .map(id -> "%s: {keelson_node_id: %d, keelson_voter: true}".formatted(address(id), id))
                .collect(Collectors.joining(", "));
        Files.writeString(desk.resolve("inventory.yml"), """
                keelson:
                  hosts: {%s}
                  vars:
                    keelson_package: '%s'
                    keelson_command: '%s'
                    keelson_settings: {%s}
                    ansible_python_interpreter: /usr/bin/python3
                    ansible_ssh_private_key_file: '%s'
                    ansible_ssh_common_args: -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
                """.formatted(
                        hosts, debianPackage, CHECKOUT.resolve("keelson"), settings, "/run/operator-key"));
        // Ansible cannot pass ssh a key whose path has a space.
        run("cp", desk.resolve("key"), "/run/operator-key").succeeds();
    }

    /** Runs a playbook to its end. */
    Run play(String playbook, String... options) {
        Path folder = CHECKOUT.resolve("deploy/ansible");
        Map<String, String> environment = Map.of(
                "ANSIBLE_CONFIG", folder.resolve("ansible.cfg").toString(),
                "ANSIBLE_HOME", "/run/ansible",
                "ANSIBLE_SSH_CONTROL_PATH_DIR", "/run/ansible/sockets",
                "ANSIBLE_REMOTE_TMP", "/run/ansible/tmp",
                "LC_ALL", "C.UTF-8");
        Stream<Object> command =
                Stream.of("ansible-playbook", "-i", desk.resolve("inventory.yml"), folder.resolve(playbook));
        Run run = sandbox.startProgram(
                environment, Stream.concat(command, Stream.of(options)).toArray());
        Sandbox.await(playbook).atMost(PLAYBOOK_PATIENCE).until(() -> !run.isAlive());
        return run;
    }

    /** Runs a line of shell on the host, and returns what it printed. */
    String shell(int id, String line) {
        return run("nsenter", "--net=/run/netns/host-" + id, "chroot", file(id, ""), "sh", "-ec", line)
                .succeeds()
                .out()
                .strip();
    }

    /** Drops every packet between this host and the other two. Clients still reach it. */
    void cutOff(int id) {
        String others =
                IDS.stream().filter(other -> other != id).map(Hosts::address).collect(Collectors.joining(", "));
        shell(id, """
                nft -f - <<END
                table ip cut {
                  chain in { type filter hook input priority 0; ip saddr { %1$s } drop; }
                  chain out { type filter hook postrouting priority 0; ip daddr { %1$s } drop; }
                }
                END""".formatted(others));
    }

    void reconnect(int id) {
        shell(id, "nft delete table ip cut");
    }

    Run run(Object... command) {
        return sandbox.startProgram(Map.of(), command);
    }
}
