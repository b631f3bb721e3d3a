package io.keelson.quorum.controller;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a topic with {@code protected=true} refuses. Lifting it takes a request of its own. */
public final class Protection {
    private final Settings nodeSettings;

    public Protection(Settings nodeSettings) {
        this.nodeSettings = nodeSettings;
    }

    /** Present if the topic is protected. The act completes "so it cannot", such as "be trimmed". */
    public Optional<Refusal> objectionTo(Topic topic, String act) {
        if (!effective(topic.settings()).get(TopicSettings.PROTECTED)) {
            return Optional.empty();
        }
        return Optional.of(Refusal.of(
                ErrorCode.UNSAFE_CHANGE,
                "Topic %s is protected, so it cannot %s. If that is meant, first run `keelson topic alter %s --config"
                        + " protected=false`.",
                UserText.quote(topic.name()),
                act,
                topic.name()));
    }

    void requireSettings(Topic topic, Settings next) {
        Settings before = effective(topic.settings());
        Settings after = effective(next);
        for (Setting<Long> retention : List.of(TopicSettings.RETENTION_MS, TopicSettings.RETENTION_BYTES)) {
            if (extentOf(after.get(retention)) < extentOf(before.get(retention))) {
                forbid(topic, "have a lower " + retention);
            }
        }
        if (!Set.copyOf(before.get(TopicSettings.CLEANUP_POLICY))
                .equals(Set.copyOf(after.get(TopicSettings.CLEANUP_POLICY)))) {
            forbid(topic, "have another " + TopicSettings.CLEANUP_POLICY);
        }
    }

    void requireMinimum(Topic topic, int before, int after) {
        if (after < before) {
            forbid(topic, "have a lower " + TopicSettings.MIN_INSYNC_REPLICAS);
        }
    }

    void forbid(Topic topic, String act) {
        objectionTo(topic, act).ifPresent(refusal -> {
            throw new RefusedException(refusal);
        });
    }

    private Settings effective(Settings own) {
        return TopicSettings.effective(own, nodeSettings);
    }

    private static long extentOf(long retention) {
        return retention < 0 ? Long.MAX_VALUE : retention;
    }
}
