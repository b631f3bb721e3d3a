package io.keelson.console.api;

import io.keelson.client.Admin;
import io.keelson.client.ChangeResult;
import io.keelson.client.ClusterDescription;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import io.keelson.client.SegmentDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.console.http.Request;
import io.keelson.model.UserText;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The routes about topics. */
final class TopicRoutes {
    record Summary(String name, boolean internal, int replicationFactor, Soundness partitions) {}

    record Detail(TopicDescription topic, List<NodeDescription> nodes, Soundness partitions) {}

    record Log(StorageDescription storage, List<SegmentDescription> segments) {}

    record Creation(
            @Nullable String topic,
            @Nullable Integer partitions,
            @Nullable Integer replicationFactor,
            @Nullable Map<String, @Nullable String> settings) {}

    /** A setting that is null returns to its default. */
    record Alteration(
            @Nullable String topic,
            @Nullable Integer partitions,
            @Nullable Map<String, @Nullable String> settings) {}

    record Deletion(@Nullable String topic) {}

    private TopicRoutes() {}

    static List<Summary> list(Admin admin) {
        List<TopicDescription> topics = admin.describeAllTopics(List.of());
        ClusterDescription cluster = admin.describeCluster();
        return topics.stream()
                .map(topic -> new Summary(
                        topic.name(),
                        topic.isInternal(),
                        topic.partitions().get(0).replicas().size(),
                        Soundness.of(topic.partitions(), cluster)))
                .toList();
    }

    static Detail describe(Desk desk, Request request) {
        TopicDescription topic = desk.admin().describeTopic(request.parameter("topic"));
        ClusterDescription cluster = desk.admin().describeCluster();
        return new Detail(topic, cluster.nodes(), Soundness.of(topic.partitions(), cluster));
    }

    static Log segments(Desk desk, Request request) {
        TopicPartition partition = Api.partitionIn(request);
        return new Log(
                desk.admin().describeStorage(List.of(partition)).get(0),
                desk.admin().describeSegments(partition));
    }

    static ChangeResult create(Desk desk, Request request) {
        Creation asked = Json.read(request, Creation.class);
        Map<String, String> settings = new TreeMap<>();
        orNone(asked.settings)
                .forEach((name, value) ->
                        settings.put(name, Json.required(value, "a value for " + UserText.quote(name))));
        return desk.admin()
                .createTopic(new NewTopic(
                        Json.required(asked.topic, "topic"),
                        optional(asked.partitions),
                        optional(asked.replicationFactor),
                        settings));
    }

    static ChangeResult alter(Desk desk, Request request) {
        Alteration asked = Json.read(request, Alteration.class);
        Map<String, String> settings = new TreeMap<>();
        Set<String> resets = new TreeSet<>();
        orNone(asked.settings).forEach((name, value) -> {
            if (value == null) {
                resets.add(name);
            } else {
                settings.put(name, value);
            }
        });
        return desk.admin()
                .alterTopic(new TopicChange(
                        Json.required(asked.topic, "topic"), optional(asked.partitions), settings, resets));
    }

    static ChangeResult delete(Desk desk, Request request) {
        return desk.admin().deleteTopic(Json.required(Json.read(request, Deletion.class).topic, "topic"));
    }

    private static Map<String, @Nullable String> orNone(@Nullable Map<String, @Nullable String> settings) {
        return settings == null ? new TreeMap<>() : settings;
    }

    private static OptionalInt optional(@Nullable Integer number) {
        return number == null ? OptionalInt.empty() : OptionalInt.of(number);
    }
}
