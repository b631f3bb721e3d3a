package io.keelson.monitoring;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.GroupSeek;
import io.keelson.client.NewTopic;
import io.keelson.client.TopicPartition;
import io.keelson.client.TopicSetting;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Sandbox;
import io.keelson.dev.DevSecurity;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The console in a real browser. It leaves a picture of every page in target/screenshots. */
@Tag("foreign")
class ConsoleTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>";

    private static Cluster cluster;
    private static Browser browser;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start(
                SANDBOX,
                3,
                Map.of(
                        "offsets.topic.num.partitions",
                        "3",
                        "transaction.state.log.num.partitions",
                        "1",
                        "log.cleaner.backoff.ms",
                        "200"));
        browser = new Browser(SANDBOX.newFolder("browser"));
    }

    @AfterAll
    static void stop() {
        browser.close();
        cluster.close();
    }

    @AfterEach
    void nothingWentWrongInThePage() {
        assertThat(browser.evaluate("document.querySelectorAll('main img, dialog img, td b, pre *').length"))
                .isEqualTo(0L);
        assertThat(browser.scriptErrors()).isEmpty();
    }

    @Test
    void aTopicIsCreatedByKeyboardAlteredAndDeletedOnlyAfterAsking() throws IOException {
        open("").tabTo("Topics")
                .press(Keys.ENTER)
                .tabTo("Create a topic")
                .press(Keys.ENTER)
                .press("invoices", Keys.TAB, "4", Keys.TAB, Keys.TAB, "retention.mss=1")
                .tabTo("Create")
                .press(Keys.ENTER)
                .sees("The nearest is retention.ms")
                .shoot("create")
                .type("settings", "retention.ms=3600000")
                .click("Create")
                .sees("Created invoices", "all in sync");
        assertThat(cluster.admin().describeTopic("invoices").partitions()).hasSize(4);

        browser.click("Settings")
                .click("Change retention.ms")
                .type("value", "7200000")
                .click("Change")
                .sees("retention.ms 7200000 this topic")
                .shoot("settings");
        assertThat(cluster.admin().describeTopic("invoices").settings())
                .contains(new TopicSetting("retention.ms", "7200000", false));
        browser.click("Topics").sees("invoices 4 3").shoot("topics").click("invoices");

        browser.click("Delete the topic")
                .type("topic", "invoice")
                .click("Delete")
                .sees("Nothing was deleted");
        assertThat(cluster.admin().listTopics()).contains("invoices");
        browser.type("topic", "invoices").click("Delete").sees("Deleted invoices");
        assertThat(cluster.admin().listTopics()).doesNotContain("invoices");
    }

    @Test
    void aRecordWithMarkupIsSentFoundAndShownAsText() throws IOException {
        TopicPartition notes = cluster.create(NewTopic.named("notes"));
        cluster.write(
                notes,
                IntStream.range(0, 120).mapToObj(number -> "note " + number).toArray(String[]::new));
        open("records?topic=notes")
                .sees("note 119")
                .seesNo("note 69")
                .click("Send a record")
                .type("key", "<b>key</b>")
                .type("value", MARKUP)
                .click("Send")
                .sees("at offset 120");
        assertThat(cluster.values(notes)).last().isEqualTo(MARKUP);

        browser.type("key", "<b>")
                .click("Show")
                .sees("Showing 1 of the 121 records", MARKUP)
                .click("Open offset 120 of partition 0")
                .sees(MARKUP)
                .choose("value-form", "Hex")
                .sees("3c 69 6d 67")
                .click("Close");

        browser.type("key", "")
                .choose("start", "An offset")
                .type("offset", "115")
                .click("Show")
                .sees("Showing 6 of")
                .tick("follow");
        cluster.write(notes, "{\"id\":12345678901234567890,\"tags\":[\"a, b\"]}");
        browser.sees("12345678901234567890")
                .shoot("records")
                .click("Open offset 121 of partition 0")
                .sees("\"id\": 12345678901234567890,", "\"a, b\"")
                .shoot("record")
                .click("Close");
    }

    @Test
    void aMegabyteIsShownAPartAtATime() {
        cluster.write(
                cluster.create(NewTopic.named("large")),
                "x".repeat(32_768) + "the second part" + "y".repeat(1_000_000));
        open("records?topic=large")
                .click("Open offset 0 of partition 0")
                .sees("1.0 MB", "Part 1 of 32")
                .click("Next")
                .sees("the second part");

        assertThat((Long) browser.evaluate("document.body.innerText.length")).isLessThan(40_000);
    }

    @Test
    void aGroupIsMovedAfterAPreview() throws IOException {
        TopicPartition events = cluster.create(NewTopic.named("events"));
        cluster.write(events, "a", "b", "c", "d", "e");
        cluster.admin().seekGroup(GroupSeek.toOffset(MARKUP, 1).in(List.of(events)));
        open("groups")
                .sees(MARKUP)
                .shoot("groups")
                .tabTo(MARKUP)
                .press(Keys.ENTER)
                .sees("events 0 1 5 4")
                .click("Move offsets")
                .choose("to", "An offset")
                .type("offset", "4")
                .click("Preview")
                .sees("skips 3")
                .shoot("preview");
        assertThat(offsetOf(MARKUP)).isEqualTo(1);

        browser.click("Move").sees("events 0 4 5 1").shoot("group");
        assertThat(offsetOf(MARKUP)).isEqualTo(4);
    }

    @Test
    void aDeadLetterIsSentBack() throws IOException {
        TopicPartition bills = cluster.create(NewTopic.named("bills"));
        cluster.create(NewTopic.named("billing-dead-letters"));
        Letters.write(cluster, Map.of(), "billing-dead-letters", bills, "unpaid");

        open("letters?topic=billing-dead-letters")
                .sees("bills-0 at 0", "<b>the bank is closed</b>")
                .shoot("letters")
                .click("Redrive")
                .click("Send back")
                .sees("Sent back 1 record", "No dead letter is waiting");
        assertThat(cluster.values(bills)).containsExactly("unpaid");
    }

    @Test
    void theSegmentsShowWhatIsCompactedAndWhatIsDirty() throws IOException {
        TopicPartition prices = cluster.create(NewTopic.named("prices")
                .withSetting("cleanup.policy", "compact")
                .withSetting("segment.bytes", "1024")
                .withSetting("min.cleanable.dirty.ratio", "1"));
        cluster.write(prices, "x".repeat(900));
        cluster.write(prices, "x".repeat(900));
        cluster.admin().compact(List.of(prices));
        open("segments?topic=prices").sees("1 to 1 compacted");
        Stream.of(900, 600, 700).forEach(size -> cluster.write(prices, "x".repeat(size)));

        browser.sees("2 to 2 dirty", "4 to 4 active").shoot("segments");
    }

    @Test
    void aKilledNodeIsSeenToLeaveTheIsr() throws IOException {
        TopicPartition orders = cluster.create(NewTopic.named("orders").withPartitions(6));
        open("").sees("Healthy", "3 of 3");
        await("the charts move").until(() -> {
            cluster.write(orders, "paid");
            return !browser.evaluate("document.querySelectorAll('figcaption')[2].innerText")
                    .toString()
                    .contains("–");
        });
        browser.shoot("overview");

        open("partitions?topic=orders").sees("all in sync", "3 of 3, needs 2");
        cluster.kill(3);
        browser.sees("Node 3 down", "6 under-replicated", "leader out of sync 2 of 3")
                .seesNo("3 of 3")
                .shoot("partitions")
                .click("Overview")
                .sees("Degraded", "Node 3 is down.", "keelson node decommission 3")
                .shoot("findings");

        cluster.startAll();
        browser.sees("Healthy").seesNo("Node 3 is down.");
    }

    @Test
    void aSecuredClusterAsksForALoginAndStaysUsableWithTenThousandPartitions() throws IOException {
        DevSecurity security = DevSecurity.in(SANDBOX.newFolder("security")).prepare();
        try (Cluster secured = Cluster.configure(SANDBOX, 1, security.nodeSettings())) {
            secured.connectWith(security.adminSettings());
            secured.startAll().create(NewTopic.named("wide").withPartitions(10_000));

            browser.open("https://" + secured.node(1).httpAddress() + "/#/partitions?topic=wide")
                    .type("user", "admin")
                    .type("password", "a wrong password")
                    .click("Log in")
                    .sees("password is wrong")
                    .shoot("login")
                    .type("password", security.adminSettings().get("sasl.password"))
                    .click("Log in")
                    .sees("User:admin", "1 to 50 of 10,000")
                    .click("Last")
                    .sees("9999 leader");
            assertThat((Long) browser.evaluate("document.querySelectorAll('*').length"))
                    .isLessThan(1000);

            browser.click("9999")
                    .sees("No record was found")
                    .click("Overview")
                    .sees("10,000", "nothing wrong")
                    .click("Log out")
                    .sees("As a user of this cluster");
        }
    }

    private static Browser open(String page) {
        return browser.open("about:blank").open("http://" + cluster.node(1).httpAddress() + "/#/" + page);
    }

    private static long offsetOf(String group) {
        return cluster.admin()
                .describeGroup(group)
                .partitions()
                .get(0)
                .committedOffset()
                .orElseThrow();
    }
}
