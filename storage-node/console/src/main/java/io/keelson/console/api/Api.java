package io.keelson.console.api;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import io.keelson.model.UserText;
import io.keelson.tools.CommandFailedException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The routes under {@code /api/v1} that act for a user. Each blocks, and none holds a rule: the nodes check every call.
 */
public final class Api {
    /** Returns what to send as JSON. */
    private interface Action {
        Object perform(Desk desk, Request request);
    }

    private static final Map<String, Action> ACTIONS = Map.ofEntries(
            Map.entry("GET /api/v1/cluster", (desk, request) -> ClusterRoutes.overview(desk.admin())),
            Map.entry("GET /api/v1/quorum", (desk, request) -> desk.admin().describeQuorum()),
            Map.entry("GET /api/v1/activity", (desk, request) -> desk.admin().describeActivity()),
            Map.entry("GET /api/v1/findings", (desk, request) -> ClusterRoutes.findings(desk.admin())),
            Map.entry("GET /api/v1/topics", (desk, request) -> TopicRoutes.list(desk.admin())),
            Map.entry("GET /api/v1/topic", TopicRoutes::describe),
            Map.entry("GET /api/v1/segments", TopicRoutes::segments),
            Map.entry("POST /api/v1/topics/create", TopicRoutes::create),
            Map.entry("POST /api/v1/topics/alter", TopicRoutes::alter),
            Map.entry("POST /api/v1/topics/delete", TopicRoutes::delete),
            Map.entry("GET /api/v1/records", RecordRoutes::browse),
            Map.entry("GET /api/v1/record", RecordRoutes::one),
            Map.entry("POST /api/v1/records/send", RecordRoutes::send),
            Map.entry("GET /api/v1/groups", (desk, request) -> desk.admin().listGroups()),
            Map.entry("GET /api/v1/group", GroupRoutes::describe),
            Map.entry("POST /api/v1/groups/seek", GroupRoutes::seek),
            Map.entry("POST /api/v1/groups/delete", GroupRoutes::delete),
            Map.entry("GET /api/v1/letters", LetterRoutes::list),
            Map.entry("POST /api/v1/letters/redrive", LetterRoutes::redrive));

    /** Each may hold a batch in memory three times over, which can be 48 MiB. */
    private static final Set<String> READS =
            Set.of("GET /api/v1/records", "GET /api/v1/record", "GET /api/v1/letters", "POST /api/v1/letters/redrive");

    private static final long TURN_SECONDS = 5;

    private final Semaphore turnToRead = new Semaphore(1, true);

    /** Each is a method, a space and a path. */
    public static Set<String> routes() {
        return ACTIONS.keySet();
    }

    public Response answer(String route, Desk desk, Request request) {
        if (!READS.contains(route)) {
            return perform(route, desk, request);
        }
        if (!awaitTurn()) {
            return Response.text(503, "The node is reading records for someone else. Try again, or use another node.");
        }
        try {
            return perform(route, desk, request);
        } finally {
            turnToRead.release();
        }
    }

    private boolean awaitTurn() {
        try {
            return turnToRead.tryAcquire(TURN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static Response perform(String route, Desk desk, Request request) {
        try {
            return Json.of(200, requireNonNull(ACTIONS.get(route)).perform(desk, request));
        } catch (OutcomeUnknownException unknown) {
            return Response.text(504, unknown.getMessage() + " It may have taken effect: look before you repeat it.");
        } catch (KeelsonException failure) {
            return Response.text(statusOf(failure.reason()), String.valueOf(failure.getMessage()));
        } catch (CommandFailedException failure) {
            return Response.text(409, String.valueOf(failure.getMessage()));
        }
    }

    /** A whole number of at least 0, from a query or a body. */
    static long number(String name, String text, long max) {
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > max) {
            throw new HttpException(
                    400,
                    "%s cannot be %s. Give a whole number from 0 to %d.".formatted(name, UserText.quote(text), max));
        }
        return Long.parseLong(text);
    }

    static TopicPartition partitionIn(Request request) {
        return new TopicPartition(request.parameter("topic"), (int)
                number("partition", request.parameter("partition"), Integer.MAX_VALUE));
    }

    private static int statusOf(Reason reason) {
        return switch (reason) {
            case NOT_AUTHORIZED -> 403;
            case UNKNOWN_TOPIC, UNKNOWN_PARTITION, UNKNOWN_GROUP, TOPIC_DELETED -> 404;
            case TOPIC_EXISTS, GROUP_NOT_EMPTY, UNSAFE_CHANGE, INTERNAL_TOPIC -> 409;
            case INVALID_TOPIC_NAME, INVALID_SETTING, INVALID_REQUEST, OFFSET_OUT_OF_RANGE, RECORD_TOO_LARGE -> 400;
            default -> 503;
        };
    }
}
