package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.QuotaChange;
import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.Tenant;
import io.keelson.security.Quotas;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.OpData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData.ComponentData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.ValueData;

/** DescribeClientQuotas and AlterClientQuotas. Where Kafka has a null name for the default, a tenant has empty text. */
final class ClientQuotas {
    private static final String USER = "user";
    private static final String CLIENT_ID = "client-id";
    private static final byte MATCH_NAME = 0;
    private static final byte MATCH_DEFAULT = 1;

    private ClientQuotas() {}

    static void describe(
            Caller caller, DescribeClientQuotasRequestData request, Consumer<DescribeClientQuotasResponseData> reply) {
        caller.broker().security().listQuotas(answer -> {
            DescribeClientQuotasResponseData response = new DescribeClientQuotasResponseData();
            List<ComponentData> wanted =
                    request.components().stream().distinct().toList();
            answer.handle(
                    all -> response.setEntries(all.stream()
                            .filter(quota -> matches(partsOf(quota.getTenant()), wanted, request.strict()))
                            .map(ClientQuotas::entryOf)
                            .toList()),
                    refusal -> response.setErrorCode(Outcome.of(refusal).code())
                            .setErrorMessage(refusal.message())
                            .setEntries(null));
            reply.accept(response);
        });
    }

    static void alter(
            Caller caller, AlterClientQuotasRequestData request, Consumer<AlterClientQuotasResponseData> reply) {
        Changes changes = new Changes(caller);
        ReplyRoom room = new ReplyRoom();
        InTurn.<AlterClientQuotasRequestData.EntryData, AlterClientQuotasResponseData.EntryData>map(
                caller.broker().loop(),
                request.entries(),
                (entry, done) -> {
                    Consumer<Outcome> finish = outcome -> done.accept(
                            resultOf(entry).setErrorCode(outcome.code()).setErrorMessage(room.messageOf(outcome)));
                    Answer.attempt(() -> changeOf(entry))
                            .handle(
                                    change -> changes.alter(
                                            AlterQuotasRequest.newBuilder()
                                                    .addChanges(change)
                                                    .setDryRun(request.validateOnly())
                                                    .build(),
                                            response -> finish.accept(Outcome.of(response))),
                                    refusal -> finish.accept(Outcome.of(refusal)));
                },
                results -> reply.accept(new AlterClientQuotasResponseData().setEntries(results)));
    }

    private static boolean matches(Map<String, String> parts, List<ComponentData> wanted, boolean isStrict) {
        return (!isStrict || parts.size() == wanted.size())
                && wanted.stream().allMatch(component -> {
                    String name = parts.get(component.entityType());
                    return name != null
                            && switch (component.matchType()) {
                                case MATCH_NAME -> !name.isEmpty() && name.equals(component.match());
                                case MATCH_DEFAULT -> name.isEmpty();
                                default -> true;
                            };
                });
    }

    private static Map<String, String> partsOf(Tenant tenant) {
        Map<String, String> parts = new LinkedHashMap<>();
        if (tenant.hasUser()) {
            parts.put(USER, tenant.getUser());
        }
        if (tenant.hasClientId()) {
            parts.put(CLIENT_ID, tenant.getClientId());
        }
        return parts;
    }

    private static DescribeClientQuotasResponseData.EntryData entryOf(QuotaEntry quota) {
        var entry = new DescribeClientQuotasResponseData.EntryData();
        partsOf(quota.getTenant())
                .forEach((type, name) -> entry.entity()
                        .add(new DescribeClientQuotasResponseData.EntityData()
                                .setEntityType(type)
                                .setEntityName(name.isEmpty() ? null : name)));
        quota.getLimitsMap()
                .forEach((key, limit) ->
                        entry.values().add(new ValueData().setKey(key).setValue(limit.doubleValue())));
        return entry;
    }

    private static QuotaChange changeOf(AlterClientQuotasRequestData.EntryData entry) {
        Map<String, String> parts = new HashMap<>();
        for (AlterClientQuotasRequestData.EntityData part : entry.entity()) {
            if (!List.of(USER, CLIENT_ID).contains(part.entityType())
                    || "".equals(part.entityName())
                    || parts.put(part.entityType(), Objects.requireNonNullElse(part.entityName(), "")) != null) {
                throw invalid("A quota is for one user, one client id or both, each with a name or as the"
                        + " default. For addresses there is max.connections.per.ip.");
            }
        }
        QuotaChange.Builder change =
                QuotaChange.newBuilder().setTenant(Quotas.tenant(parts.get(USER), parts.get(CLIENT_ID)));
        for (OpData op : entry.ops()) {
            if (op.remove()) {
                change.addRemove(op.key());
            } else if (op.value() == Math.rint(op.value())) {
                change.putSet(op.key(), (long) op.value());
            } else {
                throw invalid("A quota is a whole number. Round it.");
            }
        }
        return change.build();
    }

    private static AlterClientQuotasResponseData.EntryData resultOf(AlterClientQuotasRequestData.EntryData entry) {
        return new AlterClientQuotasResponseData.EntryData()
                .setEntity(entry.entity().stream()
                        .map(part -> new AlterClientQuotasResponseData.EntityData()
                                .setEntityType(part.entityType())
                                .setEntityName(part.entityName()))
                        .toList());
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(new Refusal(ErrorCode.INVALID_REQUEST, message));
    }
}
