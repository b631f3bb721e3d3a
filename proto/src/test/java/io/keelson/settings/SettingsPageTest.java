package io.keelson.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
    @Test
    void thePageMatchesTheCatalogs() throws IOException {
        Path page = Path.of(System.getProperty("keelson.checkout"), "docs", "settings.md");
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(page, SettingsPage.text());
        }

        assertThat(Files.readAllLines(page))
                .withFailMessage("docs/settings.md is stale. Regenerate it with: mvn test -pl proto"
                        + " -Dtest=SettingsPageTest -Dregenerate")
                .isEqualTo(SettingsPage.text().lines().toList());
    }

    @Test
    void everyDefaultIsAValueThatItsSettingAccepts() {
        assertThat(Stream.of(
                                NodeSettings.CATALOG,
                                TopicSettings.CATALOG,
                                ProducerSettings.CATALOG,
                                ConsumerSettings.CATALOG)
                        .flatMap(catalog -> catalog.all().stream())
                        .filter(setting -> setting.defaultText() != null))
                .isNotEmpty()
                .allSatisfy(setting -> assertThat(Settings.NONE.find(setting)).isPresent());
    }
}
