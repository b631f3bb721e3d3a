package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.Setting;
import io.keelson.settings.SettingType;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out a topic's own settings from what a request asks for. An edit that is made twice has the effect of one. Each
 * method throws {@link RefusedException} for a wrong name or value.
 */
public final class SettingEdits {
    private final Settings nodeSettings;

    SettingEdits(Settings nodeSettings) {
        this.nodeSettings = nodeSettings;
    }

    /** The settings that the request names, with any repeats. */
    public static List<String> namesIn(AlterTopicRequest request) {
        return Stream.of(
                        request.getSetMap().keySet(),
                        request.getResetList(),
                        request.getAppendMap().keySet(),
                        request.getSubtractMap().keySet())
                .flatMap(Collection::stream)
                .toList();
    }

    /** The checks that need no metadata. */
    static void validate(AlterTopicRequest request) {
        TopicSettings.CATALOG.parse(request.getSetMap());
        Set<String> seen = new HashSet<>();
        for (String name : namesIn(request)) {
            Setting<?> setting = TopicSettings.CATALOG.named(name);
            if (!seen.add(name)) {
                throw refuse(ErrorCode.INVALID_SETTING, "%s is changed twice in one request. Name it once.", name);
            }
            boolean editsElements = request.containsAppend(name) || request.containsSubtract(name);
            if (editsElements && setting.type().kind() != SettingType.Kind.LIST) {
                throw refuse(
                        ErrorCode.INVALID_SETTING,
                        "%s is not a list, so nothing can be appended to it or subtracted from it. Set it instead.",
                        name);
            }
        }
    }

    /** What the author of these values, which are valid, may not expect. */
    static List<String> warnings(Map<String, String> given) {
        String maxBytes = given.get(TopicSettings.MAX_MESSAGE_BYTES.name());
        return maxBytes != null && Long.parseLong(maxBytes.strip()) > Limits.MAX_BATCH_BYTES
                ? List.of("max.message.bytes is lowered to " + Limits.MAX_BATCH_BYTES + ", the most that it can be.")
                : List.of();
    }

    Settings of(Map<String, String> given) {
        Settings settings = TopicSettings.normalize(given);
        TopicSettings.requireConsistent(TopicSettings.effective(settings, nodeSettings));
        return settings;
    }

    Settings apply(AlterTopicRequest request, Settings before) {
        Settings kept = request.getResetOthers() ? Settings.NONE : before;
        Map<String, String> given = new HashMap<>(kept.given());
        request.getResetList().forEach(given::remove);
        given.putAll(request.getSetMap());
        request.getAppendMap().forEach((name, more) -> {
            Stream<String> all = Stream.concat(elementsOf(name, kept), SettingType.elementsOf(more).stream());
            given.put(name, String.join(",", all.toList()));
        });
        request.getSubtractMap().forEach((name, fewer) -> {
            List<String> unwanted = SettingType.elementsOf(fewer);
            Stream<String> rest =
                    elementsOf(name, kept).filter(element -> unwanted.stream().noneMatch(element::equalsIgnoreCase));
            given.put(name, String.join(",", rest.toList()));
        });
        return of(given);
    }

    private Stream<String> elementsOf(String name, Settings topic) {
        return TopicSettings.effective(topic, nodeSettings).text(TopicSettings.CATALOG.named(name)).stream()
                .flatMap(text -> SettingType.elementsOf(text).stream());
    }
}
