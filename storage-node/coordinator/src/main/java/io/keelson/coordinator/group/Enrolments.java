package io.keelson.coordinator.group;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Topics;
import io.keelson.model.InternalTopic;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ClassicJoin;
import io.keelson.proto.peer.v1.ClassicProtocol;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a member may ask for, and which topics that comes to. */
final class Enrolments {
    private static final int MAX_BYTES = 64 << 10;
    private static final int MAX_PROTOCOLS = 32;
    private static final int MAX_PATTERN_CHARS = 1000;
    private static final long MAX_PATTERN_STEPS = 400_000;
    /** Matching recurses over a pattern's instructions, and takes a step for each at every character. */
    private static final int MAX_PATTERN_INSTRUCTIONS = 1000;

    /** No topic's name has such characters, and RE2/J never finishes folding the case of some. */
    private static final Pattern BEYOND_ASCII = Pattern.compile("[^ -~]|\\\\[xpP]");

    private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d{1,4},)?(\\d{1,4}),?\\}");

    private Enrolments() {}

    /** @throws RefusedException if a member cannot have it */
    static void validate(Enrolment enrolment, Settings node) {
        validate(enrolment);
        validateSession(enrolment.getSessionTimeoutMillis(), node);
    }

    /** The same, but for its session timeout. */
    static void validate(Enrolment enrolment) {
        if (enrolment.getSerializedSize() > MAX_BYTES
                || Stream.of(
                                enrolment.getInstanceId(),
                                enrolment.getClientId(),
                                enrolment.getClientHost(),
                                enrolment.getRack())
                        .anyMatch(id -> id.length() > Limits.MAX_ID_CHARS)
                || enrolment.getAssignor() == Assignor.UNRECOGNIZED) {
            throw Replies.refuse(
                    ErrorCode.INVALID_REQUEST,
                    "An enrolment needs a known assignor, and may take %d bytes, with ids of %d characters. Subscribe"
                            + " to many topics by a pattern.",
                    MAX_BYTES,
                    Limits.MAX_ID_CHARS);
        }
        if (enrolment.getState().getStandbys() < 0 || enrolment.getState().getStandbys() > Limits.MAX_STANDBYS) {
            throw Replies.refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A partition cannot have %d standbys. Ask for 0 to %d.",
                    enrolment.getState().getStandbys(),
                    Limits.MAX_STANDBYS);
        }
        if (enrolment.getRebalanceTimeoutMillis() < 1) {
            throw Replies.refuse(
                    ErrorCode.INVALID_SETTING,
                    "max.poll.interval.ms cannot be %d. Give a number above 0.",
                    enrolment.getRebalanceTimeoutMillis());
        }
        for (String topic : enrolment.getTopicsList()) {
            Optional<Refusal> problem = TopicName.problemWith(topic);
            if (problem.isPresent()) {
                throw new RefusedException(problem.get());
            }
        }
        validatePattern(enrolment.getPattern());
    }

    /** @throws RefusedException if no classic group could have such a member */
    static void validate(ClassicJoin request, Settings node) {
        List<ClassicProtocol> protocols = request.getEnrolment().getProtocolsList();
        validateSession(request.getEnrolment().getSessionTimeoutMillis(), node);
        if (request.getProtocolType().isEmpty() || protocols.isEmpty()) {
            throw Replies.refuse(
                    ErrorCode.INCONSISTENT_PROTOCOL, "A member needs a protocol type, and at least one protocol.");
        }
        boolean hasLongName = Stream.concat(
                        protocols.stream().map(ClassicProtocol::getName),
                        Stream.of(
                                request.getProtocolType(),
                                request.getEnrolment().getInstanceId()))
                .anyMatch(name -> name.length() > Limits.MAX_ID_CHARS);
        if (hasLongName || protocols.size() > MAX_PROTOCOLS) {
            throw Replies.refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A member may offer %d protocols. Their type and names, and its instance id, may have %d"
                            + " characters each.",
                    MAX_PROTOCOLS,
                    Limits.MAX_ID_CHARS);
        }
    }

    /** The topics that it names or matches, which may repeat. */
    static List<Topics.Shape> topicsOf(Enrolment enrolment, Topics topics) {
        Stream<Topics.Shape> named =
                enrolment.getTopicsList().stream().map(topics::named).flatMap(Optional::stream);
        if (enrolment.getPattern().isEmpty()) {
            return named.toList();
        }
        Pattern pattern = Pattern.compile(enrolment.getPattern());
        return Stream.concat(
                        named,
                        topics.stream()
                                .filter(topic ->
                                        InternalTopic.named(topic.name()).isEmpty()
                                                && pattern.matches(topic.name())
                                                && topics.isVisibleTo(enrolment, topic)))
                .toList();
    }

    private static void validateSession(int timeoutMillis, Settings node) {
        int lowest = node.get(NodeSettings.GROUP_MIN_SESSION_TIMEOUT_MS);
        int highest = node.get(NodeSettings.GROUP_MAX_SESSION_TIMEOUT_MS);
        if (timeoutMillis < lowest || timeoutMillis > highest) {
            throw Replies.refuse(
                    ErrorCode.INVALID_SETTING,
                    "session.timeout.ms cannot be %d. Give a number from %d to %d, or change the nodes'"
                            + " group.min.session.timeout.ms and group.max.session.timeout.ms.",
                    timeoutMillis,
                    lowest,
                    highest);
        }
    }

    private static void validatePattern(String pattern) {
        if (pattern.length() > MAX_PATTERN_CHARS
                || stepsToCompile(pattern) > MAX_PATTERN_STEPS
                || compile(pattern).programSize() > MAX_PATTERN_INSTRUCTIONS) {
            throw Replies.refuse(
                    ErrorCode.INVALID_PATTERN,
                    "The pattern %s is too large. Shorten it, and use + or * for long repeats.",
                    UserText.quote(pattern));
        }
    }

    /** An upper bound, since RE2 spells out each counted repeat, and those multiply when they nest. */
    private static long stepsToCompile(String pattern) {
        long steps = pattern.length();
        for (Matcher repeat = REPEAT.matcher(pattern); steps <= MAX_PATTERN_STEPS && repeat.find(); ) {
            steps *= Math.max(1, Long.parseLong(requireNonNull(repeat.group(1))));
        }
        return steps;
    }

    private static Pattern compile(String pattern) {
        try {
            if (BEYOND_ASCII.matcher(pattern).find()) {
                throw new PatternSyntaxException("topics have ASCII names, so leave out other characters, \\x and \\p");
            }
            return Pattern.compile(pattern);
        } catch (PatternSyntaxException e) {
            throw Replies.refuse(
                    ErrorCode.INVALID_PATTERN,
                    "The pattern %s is not valid: %s. Use RE2's syntax, which has no look-around or back-references.",
                    UserText.quote(pattern),
                    e.getDescription());
        }
    }
}
