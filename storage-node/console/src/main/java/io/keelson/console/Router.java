package io.keelson.console;

import io.keelson.broker.NodeConfig;
import io.keelson.broker.Station;
import io.keelson.broker.access.Access;
import io.keelson.console.api.Api;
import io.keelson.console.api.Desks;
import io.keelson.console.api.Json;
import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import io.keelson.console.metrics.Scrapes;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.Permissions;
import io.keelson.wire.Mandate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each request of a running node through its checks and to its route. It begins on the listener's loop, learns on
 * the station's whose the request is, and leaves whatever blocks to a worker.
 */
final class Router {
    private static final String METRICS = "GET /metrics";
    private static final String SESSION = "GET /api/v1/session";
    private static final String LOGIN = "POST /api/v1/login";
    private static final String LOGOUT = "POST /api/v1/logout";

    record Who(String principal, int node, boolean hasLogins) {}

    record Credentials(@Nullable String user, @Nullable String password) {}

    private final Api api = new Api();
    private final Station station;
    private final int nodeId;
    private final Perimeter perimeter;
    private final Reception reception;
    private final Desks desks;
    private final Scrapes scrapes;
    private final Workers workers;

    Router(NodeConfig config, Station station, Desks desks, Scrapes scrapes, Workers workers) {
        this.station = station;
        this.nodeId = config.nodeId();
        this.perimeter = new Perimeter(config.settings());
        this.reception = new Reception(station, config);
        this.desks = desks;
        this.scrapes = scrapes;
        this.workers = workers;
    }

    static Stream<String> routes() {
        return Stream.concat(Stream.of(METRICS, SESSION, LOGIN, LOGOUT), Api.routes().stream());
    }

    /** @throws HttpException if the request is turned away at once */
    void route(Request request, Consumer<Response> reply) {
        perimeter.requireOwnHost(request);
        String route = request.method() + " " + request.path();
        if (routes().noneMatch(route::equals)) {
            workers.brief().run(request, () -> Assets.answer(request), reply);
            return;
        }
        Perimeter.requireOwnPage(request);
        switch (route) {
            case LOGIN -> logIn(request, reply);
            case LOGOUT ->
                station.loop()
                        .execute(() -> reply.accept(
                                Response.text(200, "Logged out.").with("set-cookie", reception.logOut(request))));
            default ->
                station.loop()
                        .execute(() -> reception.identify(
                                request,
                                answer -> answer.handle(
                                        access -> serve(route, request, access, reply),
                                        refusal -> reply.accept(refusing(refusal, request)))));
        }
    }

    private void logIn(Request request, Consumer<Response> reply) {
        Credentials given = Json.read(request, Credentials.class);
        String user = Json.required(given.user, "user");
        String password = Json.required(given.password, "password");
        station.loop()
                .execute(() -> reception.logIn(
                        request,
                        user,
                        password,
                        answer -> answer.handle(
                                cookie -> reply.accept(
                                        Response.text(200, "Logged in.").with("set-cookie", cookie)),
                                refusal -> reply.accept(refusing(refusal, request)))));
    }

    private void serve(String route, Request request, Access access, Consumer<Response> reply) {
        Mandate mandate = new Mandate(access.principal(), access.host());
        switch (route) {
            case SESSION ->
                workers.brief()
                        .run(
                                request,
                                () -> Json.of(200, new Who(mandate.principal(), nodeId, reception.hasLogins())),
                                reply);
            case METRICS ->
                access.objectionOnCluster(Operation.DESCRIBE)
                        .ifPresentOrElse(denial -> reply.accept(refusing(denial, request)), () -> {
                            Scrapes.Sight sight = sightOf(access);
                            workers.scraping().run(request, () -> scrapes.answer(sight), reply);
                        });
            default ->
                workers.slow().run(request, () -> desks.use(mandate, desk -> api.answer(route, desk, request)), reply);
        }
    }

    /** The ACLs are immutable, so another thread may consult those of this moment. */
    private Scrapes.Sight sightOf(Access access) {
        Permissions permissions = station.view().image().security().permissions();
        boolean isBound = access.isBound();
        return (resource, name) ->
                !isBound || permissions.allow(access.principal(), access.host(), Operation.DESCRIBE, resource, name);
    }

    private static Response refusing(Refusal refusal, Request request) {
        if (refusal.code() != ErrorCode.NOT_AUTHENTICATED) {
            return Response.text(refusal.isDenial() ? 403 : 503, refusal.message());
        }
        // A challenge would make a browser show its own form over the console's.
        Response response = Response.text(401, refusal.message());
        return request.header("sec-fetch-dest").equals("empty")
                ? response
                : response.with("www-authenticate", "Basic realm=\"Keelson\", charset=\"UTF-8\"");
    }
}
