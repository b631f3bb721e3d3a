package io.keelson.kafka.admin;

import io.keelson.broker.ClusterCalls;
import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.UserText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;

/** One DescribeConfigs request. It reflects every change that any node had acknowledged, if there is a quorum. */
final class DescribeConfigs {
    private final Caller caller;
    private final DescribeConfigsRequestData request;
    private final Lookup lookup;
    private final ReplyRoom room = new ReplyRoom();

    private DescribeConfigs(Caller caller, DescribeConfigsRequestData request, Lookup lookup) {
        this.caller = caller;
        this.request = request;
        this.lookup = lookup;
    }

    static void handle(Caller caller, DescribeConfigsRequestData request, Consumer<DescribeConfigsResponseData> reply) {
        Consumer<Lookup> answer = lookup -> InTurn.<DescribeConfigsResource, DescribeConfigsResult>map(
                caller.broker().loop(),
                request.resources(),
                new DescribeConfigs(caller, request, lookup)::describe,
                results -> reply.accept(new DescribeConfigsResponseData().setResults(results)));
        List<String> topics = request.resources().stream()
                .map(DescribeConfigs::resourceOf)
                .filter(Resource::isTopic)
                .map(Resource::name)
                .toList();
        if (topics.isEmpty()) {
            answer.accept(new Lookup(Optional.empty(), Map.of()));
        } else {
            caller.broker().cluster().lookUp(topics, false, answer);
        }
    }

    private void describe(DescribeConfigsResource asked, Consumer<DescribeConfigsResult> done) {
        Resource resource = resourceOf(asked);
        ClusterCalls cluster = caller.broker().cluster();
        if (resource.isTopic()) {
            cluster.configured(resource.name(), lookup)
                    .handle(
                            topic -> done.accept(
                                    resultOf(asked, Config.ofTopic(cluster, topic.settings(), topic.minInSync()))),
                            refusal -> done.accept(resultOf(asked, Outcome.of(refusal))));
        } else if (resource.isBroker()) {
            done.accept(cluster.objectionToNodeSettings()
                    .map(denial -> resultOf(asked, Outcome.of(denial)))
                    .orElseGet(() -> describeBroker(asked)));
        } else {
            done.accept(resultOf(asked, resource.unsupported()));
        }
    }

    private DescribeConfigsResult describeBroker(DescribeConfigsResource asked) {
        int nodeId = caller.broker().nodeId();
        if (asked.resourceName().isEmpty()) {
            // This asks what has been set for all brokers while they run, and nothing can be.
            return resultOf(asked, Outcome.SUCCESS);
        }
        if (!asked.resourceName().equals(String.valueOf(nodeId))) {
            return resultOf(
                    asked,
                    Outcome.failure(
                            KafkaError.INVALID_REQUEST,
                            "This is node %d, which does not know the settings of %s. Ask that broker itself.",
                            nodeId,
                            UserText.quote(asked.resourceName())));
        }
        return resultOf(asked, Config.ofNode(caller.broker().cluster().nodeSettings()));
    }

    private DescribeConfigsResult resultOf(DescribeConfigsResource asked, List<Config> configs) {
        List<String> keys = asked.configurationKeys();
        List<Config> wanted = configs.stream()
                .filter(config -> keys == null
                        || keys.isEmpty()
                        || keys.contains(config.setting().name()))
                .toList();
        if (!room.take(wanted.stream().mapToLong(this::sizeOf).sum())) {
            return resultOf(asked, ReplyRoom.EXHAUSTED);
        }
        boolean isReadOnly = resourceOf(asked).isBroker();
        return resultOf(asked, Outcome.SUCCESS)
                .setConfigs(wanted.stream()
                        .map(config -> entryOf(config).setReadOnly(isReadOnly))
                        .toList());
    }

    private DescribeConfigsResult resultOf(DescribeConfigsResource asked, Outcome outcome) {
        return new DescribeConfigsResult()
                .setResourceType(asked.resourceType())
                .setResourceName(asked.resourceName())
                .setErrorCode(outcome.code())
                .setErrorMessage(room.messageOf(outcome));
    }

    private DescribeConfigsResourceResult entryOf(Config config) {
        return new DescribeConfigsResourceResult()
                .setName(config.setting().name())
                .setValue(config.value())
                .setConfigSource(config.source())
                .setConfigType(config.type())
                .setIsSensitive(config.setting().isSecret())
                .setDocumentation(
                        request.includeDocumentation() ? config.setting().help() : null)
                .setSynonyms(synonymsOf(config).stream()
                        .map(origin -> new DescribeConfigsSynonym()
                                .setName(origin.name())
                                .setValue(origin.value())
                                .setSource(origin.source()))
                        .toList());
    }

    private long sizeOf(Config config) {
        return config.sizeBytes()
                + (request.includeDocumentation() ? config.setting().help().length() : 0)
                + synonymsOf(config).stream()
                        .mapToLong(Config.Origin::sizeBytes)
                        .sum();
    }

    private List<Config.Origin> synonymsOf(Config config) {
        return request.includeSynonyms() ? config.origins() : List.of();
    }

    private static Resource resourceOf(DescribeConfigsResource asked) {
        return new Resource(asked.resourceType(), asked.resourceName());
    }
}
