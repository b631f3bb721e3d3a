package io.keelson.kafka.admin;

import static java.util.Objects.requireNonNull;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.settings.ClusterSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.jspecify.annotations.Nullable;

/** One AlterConfigs or IncrementalAlterConfigs request. All the edits of a resource take effect, or none. */
final class AlterConfigs {
    private static final byte SET = 0;
    private static final byte DELETE = 1;
    private static final byte APPEND = 2;
    private static final byte SUBTRACT = 3;

    /** What kafka-reassign-partitions sets on each broker. Both stand for the cluster's one throttle. */
    private static final Set<String> THROTTLES =
            Set.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");

    /** It clears this one along with them. A node has one data folder, so it has no effect. */
    private static final String DISK_THROTTLE = "replica.alter.log.dirs.io.max.bytes.per.second";

    private record Edit(
            byte operation, String name, @Nullable String value) {}

    private record Change(Resource resource, List<Edit> edits) {}

    private record Result(
            Resource resource, short errorCode, @Nullable String errorMessage) {}

    private final Caller caller;
    private final Changes changes;
    /** What the requests for all the topics have in common. */
    private final AlterTopicRequest template;

    private final ReplyRoom room = new ReplyRoom();

    private AlterConfigs(Caller caller, AlterTopicRequest.Builder template) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.template = template.build();
    }

    /** The older API, in which whatever is left out returns to its default. */
    static void replace(Caller caller, AlterConfigsRequestData request, Consumer<AlterConfigsResponseData> reply) {
        List<Change> wanted = request.resources().stream()
                .map(asked -> new Change(
                        new Resource(asked.resourceType(), asked.resourceName()),
                        asked.configs().stream()
                                .map(config -> new Edit(SET, config.name(), config.value()))
                                .toList()))
                .toList();
        AlterTopicRequest.Builder template =
                AlterTopicRequest.newBuilder().setDryRun(request.validateOnly()).setResetOthers(true);
        new AlterConfigs(caller, template).makeAll(wanted, results -> {
            AlterConfigsResponseData response = new AlterConfigsResponseData();
            results.forEach(result -> response.responses()
                    .add(new AlterConfigsResponseData.AlterConfigsResourceResponse()
                            .setResourceType(result.resource.type())
                            .setResourceName(result.resource.name())
                            .setErrorCode(result.errorCode)
                            .setErrorMessage(result.errorMessage)));
            reply.accept(response);
        });
    }

    static void edit(
            Caller caller,
            IncrementalAlterConfigsRequestData request,
            Consumer<IncrementalAlterConfigsResponseData> reply) {
        List<Change> wanted = request.resources().stream()
                .map(asked -> new Change(
                        new Resource(asked.resourceType(), asked.resourceName()),
                        asked.configs().stream()
                                .map(config -> new Edit(config.configOperation(), config.name(), config.value()))
                                .toList()))
                .toList();
        AlterTopicRequest.Builder template = AlterTopicRequest.newBuilder().setDryRun(request.validateOnly());
        new AlterConfigs(caller, template).makeAll(wanted, results -> {
            IncrementalAlterConfigsResponseData response = new IncrementalAlterConfigsResponseData();
            results.forEach(result -> response.responses()
                    .add(new IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse()
                            .setResourceType(result.resource.type())
                            .setResourceName(result.resource.name())
                            .setErrorCode(result.errorCode)
                            .setErrorMessage(result.errorMessage)));
            reply.accept(response);
        });
    }

    private void makeAll(List<Change> wanted, Consumer<List<Result>> done) {
        InTurn.<Part<Change>, Result>map(
                caller.broker().loop(), Part.byKey(wanted, change -> change.resource.key()), this::make, done);
    }

    private void make(Part<Change> part, Consumer<Result> done) {
        Change change = part.value();
        Consumer<Outcome> finish =
                outcome -> done.accept(new Result(change.resource, outcome.code(), room.messageOf(outcome)));
        Optional<Outcome> fault =
                part.isRepeated() ? Optional.of(Outcome.repeated(change.resource.name())) : faultIn(change);
        if (fault.isPresent()) {
            finish.accept(fault.get());
        } else if (change.resource.isBroker()) {
            changes.alter(throttleOf(change), response -> finish.accept(Outcome.of(response)));
        } else {
            changes.alter(translate(change), response -> finish.accept(Outcome.of(response)));
        }
    }

    /** Finds what Kafka's request can say and the controller's cannot. */
    private static Optional<Outcome> faultIn(Change change) {
        if (change.resource.isBroker() && !isOfThrottle(change)) {
            return Optional.of(Outcome.failure(
                    KafkaError.INVALID_REQUEST,
                    "A node's settings cannot change while it runs. Edit its properties file, and restart it."));
        }
        if (!change.resource.isTopic() && !change.resource.isBroker()) {
            return Optional.of(change.resource.unsupported());
        }
        return Part.byKey(change.edits, Edit::name).stream()
                .flatMap(part -> faultIn(part).stream())
                .findFirst();
    }

    private static Optional<Outcome> faultIn(Part<Edit> part) {
        Edit edit = part.value();
        if (part.isRepeated()) {
            return Optional.of(Outcome.repeated(edit.name));
        }
        if (edit.operation < SET || edit.operation > SUBTRACT) {
            return Optional.of(Outcome.failure(
                    KafkaError.INVALID_REQUEST,
                    "There is no operation %d. Set, delete, append or subtract, which are 0 to 3.",
                    edit.operation));
        }
        if (edit.value == null && edit.operation != DELETE) {
            return Optional.of(Outcome.failure(
                    KafkaError.INVALID_REQUEST,
                    "%s has no value. Give it one, or leave it out.",
                    UserText.quote(edit.name)));
        }
        return Optional.empty();
    }

    private static boolean isOfThrottle(Change change) {
        return !change.edits.isEmpty()
                && change.edits.stream()
                        .allMatch(edit -> (THROTTLES.contains(edit.name) && edit.operation <= DELETE)
                                || (edit.name.equals(DISK_THROTTLE) && edit.operation == DELETE));
    }

    private ConfigureClusterRequest throttleOf(Change change) {
        ConfigureClusterRequest.Builder request =
                ConfigureClusterRequest.newBuilder().setDryRun(template.getDryRun());
        String throttle = ClusterSettings.MOVE_MAX_BYTES_PER_SECOND.name();
        List<Edit> rates = change.edits.stream()
                .filter(edit -> THROTTLES.contains(edit.name))
                .toList();
        rates.stream()
                .filter(edit -> edit.operation == SET)
                .forEach(edit -> request.putSet(throttle, requireNonNull(edit.value)));
        return (request.getSetCount() == 0 && !rates.isEmpty() ? request.addReset(throttle) : request).build();
    }

    private AlterTopicRequest translate(Change change) {
        AlterTopicRequest.Builder request = template.toBuilder().setName(change.resource.name());
        for (Edit edit : change.edits) {
            switch (edit.operation) {
                case DELETE -> request.addReset(edit.name);
                case APPEND -> request.putAppend(edit.name, requireNonNull(edit.value));
                case SUBTRACT -> request.putSubtract(edit.name, requireNonNull(edit.value));
                default -> request.putSet(edit.name, requireNonNull(edit.value));
            }
        }
        return request.build();
    }
}
