package io.keelson.broker;

import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.keelson.broker.access.Access;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.quorum.ControlPlane;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One change of the metadata on a client's behalf: what rights it takes, and what the audit log hears of it.
 *
 * @param objection why the client may not make it, by the view at the time
 * @param details one for each line of the audit log. They hold no secret
 */
record Amendment(
        String action,
        Resource resource,
        String name,
        Supplier<List<String>> details,
        Supplier<Optional<Refusal>> objection) {

    /** The text of a request that holds no secret, on one line. */
    static String textOf(Message request) {
        return TextFormat.printer()
                .emittingSingleLine(true)
                .printToString(known(request))
                .strip();
    }

    /** The request without its unknown fields, which could be large and nest without end. */
    @SuppressWarnings("unchecked") // A message's parser makes messages of its own type.
    static <T extends Message> T known(T request) {
        try {
            return (T)
                    DiscardUnknownFieldsParser.wrap(request.getParserForType()).parseFrom(request.toByteString());
        } catch (InvalidProtocolBufferException cause) {
            throw new IllegalStateException("A message does not parse as itself", cause);
        }
    }

    static ChangeResponse refusing(Refusal refusal) {
        return ChangeResponse.newBuilder().setFailure(refusal.toProto()).build();
    }

    /**
     * A node that has been cut off would pass a change on as soon as it is back. So a client that ACLs bind is checked
     * again once the view is up to date.
     */
    void make(
            Station station,
            Access access,
            BiConsumer<ControlPlane, Consumer<ChangeResponse>> call,
            Consumer<ChangeResponse> done) {
        Consumer<ChangeResponse> finish = response -> {
            Optional<Refusal> failure =
                    Optional.of(Refusal.from(response.getFailure())).filter(any -> response.hasFailure());
            if (access.reports(failure)) {
                details.get().forEach(detail -> access.reportChange(action, resource, name, detail, failure));
            }
            done.accept(response);
        };
        Consumer<Refusal> refuse = refusal -> station.loop().execute(() -> finish.accept(refusing(refusal)));
        Runnable send = () -> station.control.ask(station.loop(), call, finish);
        Runnable checkAgain = () -> station.control.sync(
                station.loop(),
                synced -> synced.handle(image -> objection.get().ifPresentOrElse(refuse, send), refuse));
        objection.get().ifPresentOrElse(refuse, access.isBound() ? checkAgain : send);
    }
}
