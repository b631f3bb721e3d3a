package io.keelson.kafka.protocol;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.keelson.broker.Broker;
import io.keelson.broker.Station;
import io.keelson.broker.access.Login;
import io.keelson.broker.access.Visit;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Mechanism;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.Line;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.jspecify.annotations.Nullable;

/**
 * How one connection proves who it is: by SaslHandshake and then its tokens, or else as it stands. Owned by its loop.
 */
public final class SignIn {
    public static final List<Api<?, ?>> APIS = List.of(
            new Api<>(
                    Api.SASL_HANDSHAKE,
                    0,
                    1,
                    Api.NEVER_FLEXIBLE,
                    SaslHandshakeRequestData::new,
                    (caller, request, reply) ->
                            reply.accept(caller.client().signIn().begin(request.mechanism(), caller.version()))),
            new Api<SaslAuthenticateRequestData, SaslAuthenticateResponseData>(
                    Api.SASL_AUTHENTICATE,
                    0,
                    2,
                    2,
                    SaslAuthenticateRequestData::new,
                    (caller, request, reply) -> caller.client().signIn().authenticate(request, reply)));

    private final Station station;
    private final Line line;
    private final Client client;
    private @Nullable Login login;
    private @Nullable Broker broker;
    private boolean takesBareTokens;
    private boolean hasFailed;

    public SignIn(Station station, Line line, Client client) {
        this.station = station;
        this.line = line;
        this.client = client;
    }

    public static boolean precedesLogin(int apiKey) {
        return apiKey == Api.API_VERSIONS || apiKey == Api.SASL_HANDSHAKE || apiKey == Api.SASL_AUTHENTICATE;
    }

    /** Empty until it has been let in. */
    public Optional<Broker> broker() {
        return Optional.ofNullable(broker);
    }

    /**
     * Lets it in without a login, unless it is in already.
     *
     * @throws RefusedException if it cannot be served
     */
    public Broker admit() {
        if (login != null) {
            throw Conversation.failure("It sent a request in the middle of its login. Check the client.");
        }
        broker = broker != null ? broker : station.brokerFor(visit().withoutLogin());
        return broker;
    }

    /** After the first version of the handshake, each frame is a token and nothing else. */
    public boolean takesBareTokens() {
        return takesBareTokens;
    }

    /** Whether to close the connection once it has been told. */
    public boolean hasFailed() {
        return hasFailed;
    }

    /** Takes the client's token, and gives the node's. */
    public void answer(byte[] token, Consumer<Answer<byte[]>> done) {
        requireNonNull(login)
                .answer(
                        ByteString.copyFrom(token),
                        answer -> answer.handle(
                                step -> done.accept(Answer.attempt(() -> take(step))),
                                why -> done.accept(Answer.refused(why))));
    }

    private byte[] take(Login.Step step) {
        step.access().ifPresent(access -> {
            if (broker != null && !broker.access().equals(access)) {
                throw Conversation.failure("A connection cannot change its user. Open another.");
            }
            broker = broker != null ? broker : station.brokerFor(access);
            login = null;
            takesBareTokens = false;
        });
        return step.token().toByteArray();
    }

    private SaslHandshakeResponseData begin(String mechanism, int version) {
        List<String> offered =
                visit().mechanisms().stream().map(Mechanism::toString).toList();
        SaslHandshakeResponseData response = new SaslHandshakeResponseData().setMechanisms(offered);
        try {
            login = visit().beginLogin(mechanism);
            takesBareTokens = version == 0;
        } catch (RefusedException refused) {
            fail(refused.refusal());
            response.setErrorCode(KafkaError.UNSUPPORTED_SASL_MECHANISM.code());
            if (offered.isEmpty() || visit().objection().isPresent()) {
                // The reply has no message, and clients show this list.
                response.setMechanisms(List.of("none: " + refused.refusal().message()));
            }
        }
        return response;
    }

    private void authenticate(SaslAuthenticateRequestData request, Consumer<SaslAuthenticateResponseData> reply) {
        SaslAuthenticateResponseData response = new SaslAuthenticateResponseData();
        if (login == null) {
            hasFailed = true;
            reply.accept(response.setErrorCode(KafkaError.ILLEGAL_SASL_STATE.code())
                    .setErrorMessage("No login is under way. Send SaslHandshake first."));
            return;
        }
        answer(request.authBytes(), answer -> {
            answer.handle(response::setAuthBytes, why -> {
                fail(why);
                response.setErrorCode(KafkaError.SASL_AUTHENTICATION_FAILED.code())
                        .setErrorMessage(why.message());
            });
            reply.accept(response);
        });
    }

    /** Clients take an error in a login as final, and try again only after a disconnection. */
    private void fail(Refusal why) {
        hasFailed = true;
        if (why.isRetriable()) {
            client.hangUp(why.message());
        }
    }

    private Visit visit() {
        return station.gate().visitOf(line, ListenerAddress.Name.KAFKA);
    }
}
