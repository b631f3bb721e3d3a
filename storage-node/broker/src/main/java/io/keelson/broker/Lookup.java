package io.keelson.broker;

import io.keelson.model.Refusal;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import java.util.Map;
import java.util.Optional;

/**
 * What a node found out before it answered a question about topics.
 *
 * @param staleness why the node's view may lack changes that were already acknowledged, if it may
 * @param notCreated why topics that were to be created were not
 */
public record Lookup(Optional<Refusal> staleness, Map<String, Refusal> notCreated) {
    public Lookup {
        notCreated = Map.copyOf(notCreated);
    }

    /** Why a topic is not in the view. */
    public Refusal whyAbsent(String name) {
        return TopicName.problemWith(name)
                .or(() -> staleness)
                .or(() -> Optional.ofNullable(notCreated.get(name)))
                .orElseGet(() -> Refusal.of(
                        ErrorCode.UNKNOWN_TOPIC,
                        "There is no topic %s. Check the name with `keelson topic list`, or create it with"
                                + " `keelson topic create`.",
                        UserText.quote(name)));
    }
}
