package io.keelson.settings;

import java.util.List;
import java.util.function.Function;

/** Writes the text of docs/settings.md from the catalogs. */
final class SettingsPage {
    private static final String INTRODUCTION = """
            # Settings

            <!-- Generated from the package io.keelson.settings. SettingsPageTest says how. -->

            Settings have Kafka's names where Kafka has them. An unknown name or a wrong value is refused, with the
            nearest name or the values that are allowed. Where no default is shown, the description says what applies.
            """;

    private SettingsPage() {}

    static String text() {
        return INTRODUCTION
                + section(
                        "Nodes",
                        "Set these in a node's properties file, or with `keelson dev --set`.",
                        NodeSettings.CATALOG.all(),
                        SettingsPage::ownDefault)
                + section(
                        "Topics",
                        "Set these with `keelson topic create|alter --config`. Each default is a node setting.",
                        topicSettings(true),
                        setting -> code(
                                TopicSettings.nodeSettingsBehind(setting).get(0).name()))
                + section(
                        "Topic settings with no effect",
                        "MirrorMaker 2 and Kafka Streams pass these on, so they are checked, stored and reported. The"
                                + " description says why each has no effect here.",
                        topicSettings(false),
                        SettingsPage::ownDefault)
                + section(
                        "All clients",
                        "These apply to producers, consumers and admin clients.",
                        ClientSettings.CATALOG.all(),
                        SettingsPage::ownDefault)
                + section(
                        "Producers",
                        "Set these on a producer's builder, or with `keelson produce --set`.",
                        notShared(ProducerSettings.CATALOG),
                        SettingsPage::ownDefault)
                + section(
                        "Consumers",
                        "Set these on a consumer's builder, or with `keelson consume --set`.",
                        notShared(ConsumerSettings.CATALOG),
                        SettingsPage::ownDefault);
    }

    private static String section(
            String title, String lead, List<Setting<?>> settings, Function<Setting<?>, String> defaultOf) {
        StringBuilder text = new StringBuilder("\n## " + title + "\n\n" + lead + "\n\n");
        text.append("| Setting | Default | Values | Description |\n|---|---|---|---|\n");
        for (Setting<?> setting : settings) {
            text.append("| %s | %s | %s | %s |\n"
                    .formatted(
                            code(setting.name()),
                            defaultOf.apply(setting),
                            setting.type().description(),
                            setting.help()));
        }
        return text.toString();
    }

    private static List<Setting<?>> topicSettings(boolean withEffect) {
        return TopicSettings.CATALOG.all().stream()
                .filter(setting -> TopicSettings.nodeSettingsBehind(setting).isEmpty() != withEffect)
                .toList();
    }

    private static List<Setting<?>> notShared(Catalog catalog) {
        return catalog.all().stream()
                .filter(setting -> !ClientSettings.CATALOG.all().contains(setting))
                .toList();
    }

    private static String ownDefault(Setting<?> setting) {
        return setting.defaultText() == null || setting.defaultText().isEmpty() ? "" : code(setting.defaultText());
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
