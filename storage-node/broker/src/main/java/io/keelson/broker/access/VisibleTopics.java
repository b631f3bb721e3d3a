package io.keelson.broker.access;

import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Optional;

/** The topics of one image that a client may describe. It cannot tell whether any other exists. */
public record VisibleTopics(Access access, MetadataImage image) {

    public Optional<Topic> named(String name) {
        return image.topic(name).filter(this::isVisible);
    }

    public Optional<Topic> withId(TopicId id) {
        return image.liveTopic(id).filter(this::isVisible);
    }

    /** Those in the trash, oldest first. */
    public List<Topic> trashed() {
        return image.trash().stream().filter(this::isVisible).toList();
    }

    /** In the order of their names. */
    public List<Topic> all() {
        return image.topicsByName().values().stream().filter(this::isVisible).toList();
    }

    /** For a name that the client has given. */
    public Optional<Refusal> objectionTo(String name) {
        return access.objectionTo(Operation.DESCRIBE, Resource.TOPIC, name);
    }

    /** For an id that it has given. An id is no secret to whoever has it. */
    public boolean hides(TopicId id) {
        return image.topic(id).flatMap(topic -> objectionTo(topic.name())).isPresent();
    }

    private boolean isVisible(Topic topic) {
        return access.may(Operation.DESCRIBE, Resource.TOPIC, topic.name());
    }
}
