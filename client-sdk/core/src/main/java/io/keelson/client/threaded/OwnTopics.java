package io.keelson.client.threaded;

import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Reason;
import io.keelson.client.TopicDescription;
import io.keelson.model.TopicName;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.TopicSettings;

/** The topics that a loop makes for its own use. */
public final class OwnTopics {
    private OwnTopics() {}

    /** Creates the topic unless it exists, in which case it stays as it is. */
    public static TopicDescription ensure(Admin admin, NewTopic topic) {
        try {
            return admin.describeTopic(topic.name());
        } catch (KeelsonException failure) {
            tolerate(failure, Reason.UNKNOWN_TOPIC);
        }
        try {
            admin.createTopic(topic);
        } catch (KeelsonException failure) {
            tolerate(failure, Reason.TOPIC_EXISTS); // Another instance was quicker.
        }
        return admin.describeTopic(topic.name());
    }

    public static boolean isCompacted(TopicDescription topic) {
        return topic.settings().stream()
                .anyMatch(setting -> setting.name().equals(TopicSettings.CLEANUP_POLICY.name())
                        && TopicSettings.CLEANUP_POLICY.parse(setting.value()).contains(CleanupPolicy.COMPACT));
    }

    /** Throws {@link KeelsonException} unless a topic can have the name. */
    public static String requireName(String name, String remedy) {
        TopicName.problemWith(name).ifPresent(problem -> {
            throw new KeelsonException(Reason.INVALID_TOPIC_NAME, problem.message() + " " + remedy);
        });
        return name;
    }

    private static void tolerate(KeelsonException failure, Reason expected) {
        if (failure.reason() != expected) {
            throw failure;
        }
    }
}
