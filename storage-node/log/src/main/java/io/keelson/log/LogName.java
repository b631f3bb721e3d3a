package io.keelson.log;

import static io.keelson.model.Invariant.check;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.model.TopicName;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names a log and its folder.
 *
 * @param topic the topic's name, which is cut to 180 characters so that the folder's name fits any file system
 */
public record LogName(String topic, PartitionId partition) {
    private static final int MAX_TOPIC_CHARS = 180;
    private static final Pattern FOLDER_NAME = Pattern.compile("(.{1,180})-(0|[1-9][0-9]{0,8})-([0-9a-f]{32})");

    public LogName {
        topic = topic.substring(0, Math.min(topic.length(), MAX_TOPIC_CHARS));
        check(TopicName.problemWith(topic).isEmpty(), "a log's topic has a valid name", partition);
    }

    /** Reads what {@link #folderName} wrote; empty for any other text. */
    public static Optional<LogName> parse(String folderName) {
        Matcher parts = FOLDER_NAME.matcher(folderName);
        if (!parts.matches() || TopicName.problemWith(parts.group(1)).isPresent()) {
            return Optional.empty();
        }
        return TopicId.parse(parts.group(3))
                .map(id -> new LogName(parts.group(1), new PartitionId(id, Integer.parseInt(parts.group(2)))));
    }

    /** Whether it could be this partition of a topic with this name. */
    public boolean isOf(String wholeTopic, int index) {
        return partition.index() == index
                && (topic.length() < MAX_TOPIC_CHARS ? wholeTopic.equals(topic) : wholeTopic.startsWith(topic));
    }

    /** The name of the log's folder in the data folder. */
    public String folderName() {
        return this + "-" + partition.topic();
    }

    @Override
    public String toString() {
        return topic + "-" + partition.index();
    }
}
