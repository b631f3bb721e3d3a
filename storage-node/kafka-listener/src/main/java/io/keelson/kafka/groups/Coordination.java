package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Client;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.KafkaGroupReply;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a group's coordinator, if that is this node, and puts its refusals in Kafka's words. */
final class Coordination {
    private static final Logger LOG = LoggerFactory.getLogger(Coordination.class);

    /** Few of these APIs can carry a message, so the log is where a user finds the remedy for these. */
    private static final Set<ErrorCode> WORTH_A_LINE = EnumSet.of(
            ErrorCode.COORDINATOR_FULL,
            ErrorCode.INCONSISTENT_PROTOCOL,
            ErrorCode.INVALID_REQUEST,
            ErrorCode.INVALID_SETTING);

    /** A reply, which is blank unless the error is NONE. */
    record Outcome(KafkaError error, LeaderReply reply) {
        boolean isRefused() {
            return error != KafkaError.NONE;
        }

        /** No group has the name, or ever could. */
        boolean isAboutNoGroup() {
            return error == KafkaError.GROUP_ID_NOT_FOUND || error == KafkaError.INVALID_GROUP_ID;
        }

        KafkaGroupReply content() {
            return reply.getKafkaGroup();
        }

        @Nullable
        String message() {
            return orNull(reply.getFailure().getMessage());
        }
    }

    /** The kinds of refusal that have been logged for one connection. */
    private static final class Logged implements Client.Kept {
        final Set<ErrorCode> codes = EnumSet.noneOf(ErrorCode.class);

        @Override
        public void close() {}
    }

    private Coordination() {}

    /** @param words the API's own errors, where they are not those of {@link KafkaError#in} */
    static void ask(
            Caller caller, KafkaGroupCall.Builder call, Map<ErrorCode, KafkaError> words, Consumer<Outcome> done) {
        ask(caller, call.getGroup(), LeaderCall.newBuilder().setKafkaGroup(call), words, done);
    }

    static void ask(
            Caller caller,
            String group,
            LeaderCall.Builder call,
            Map<ErrorCode, KafkaError> words,
            Consumer<Outcome> done) {
        caller.broker().coordinators().askHere(InternalTopic.GROUPS, group, call, reply -> {
            ErrorCode code = reply.getFailure().getCode();
            if (WORTH_A_LINE.contains(code)
                    && caller.client().kept(Logged.class, Logged::new).codes.add(code)) {
                LOG.warn(
                        "Refused client {} at {} in group {}: {}",
                        UserText.quote(caller.clientId()),
                        caller.client().host(),
                        UserText.quote(group),
                        reply.getFailure().getMessage());
            }
            boolean isValid = !group.isEmpty() && group.length() <= Limits.MAX_ID_CHARS;
            done.accept(new Outcome(
                    isValid ? words.getOrDefault(code, KafkaError.in(reply)) : KafkaError.INVALID_GROUP_ID, reply));
        });
    }

    static KafkaGroupCall.Builder about(String group) {
        return KafkaGroupCall.newBuilder().setGroup(group);
    }

    static Claim claimOf(@Nullable String memberId, @Nullable String instanceId, int generation) {
        return Claim.newBuilder()
                .setMemberId(orEmpty(memberId))
                .setInstanceId(orEmpty(instanceId))
                .setGeneration(generation)
                .build();
    }

    /** As much of it as a coordinator keeps. */
    static String clientIdOf(Caller caller) {
        String id = caller.clientId();
        if (id.length() <= Limits.MAX_ID_CHARS) {
            return id;
        }
        boolean wouldSplitPair = Character.isLowSurrogate(id.charAt(Limits.MAX_ID_CHARS));
        return id.substring(0, Limits.MAX_ID_CHARS - (wouldSplitPair ? 1 : 0));
    }

    static String orEmpty(@Nullable String text) {
        return text == null ? "" : text;
    }

    static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
