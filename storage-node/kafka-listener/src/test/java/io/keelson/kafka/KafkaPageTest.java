package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.protocol.Api;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class KafkaPageTest {
    private static final String HEADING = "| Key | API | Versions |\n|---|---|---|\n";

    @Test
    void thePageListsTheVersionsThatAreServed() throws IOException {
        Path page = Path.of(System.getProperty("keelson.checkout"), "docs", "kafka.md");
        String text = Files.readString(page);
        int start = text.indexOf(HEADING) + HEADING.length();
        String rows = KafkaApis.ALL.values().stream().map(KafkaPageTest::rowOf).collect(Collectors.joining());
        String expected = text.substring(0, start) + rows + text.substring(text.indexOf("\n\n", start - 1) + 1);
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(page, expected);
        }

        assertThat(Files.readString(page))
                .withFailMessage(
                        "docs/kafka.md is stale. Regenerate it with: mvn verify -pl storage-node/kafka-listener -am"
                                + " -Dtest=KafkaPageTest -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate")
                .isEqualTo(expected);
    }

    private static String rowOf(Api<?, ?> api) {
        String upTo = api.maxVersion() == api.minVersion() ? "" : " to " + api.maxVersion();
        return "| %d | %s | %d%s |\n".formatted(api.key(), api.name(), api.minVersion(), upTo);
    }
}
