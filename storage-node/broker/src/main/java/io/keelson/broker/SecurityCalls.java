package io.keelson.broker;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.keelson.broker.access.Access;
import io.keelson.model.Answer;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.UserRecord;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.UserInfo;
import io.keelson.proto.v1.Verifier;
import io.keelson.quorum.image.SecurityImage;
import io.keelson.security.Permissions;
import io.keelson.security.sasl.Scram;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The calls of a {@link Broker} that change and list users, ACLs and quotas. A list needs a quorum. */
public final class SecurityCalls {
    private static final long SEAT_AGAIN_MILLIS = 100;
    private static final String NOT_ENFORCED = "This node does not ask its clients who they are, so no ACL binds them"
            + " yet. docs/security.md says how to begin.";

    private final Station station;
    private final Access access;

    SecurityCalls(Station station, Access access) {
        this.station = station;
        this.access = access;
    }

    /** Whether this node enforces ACLs. */
    public boolean isEnabled() {
        return station.gate().authorizes();
    }

    public void alterUsers(AlterUsersRequest request, Consumer<ChangeResponse> done) {
        Supplier<List<String>> details = () -> request.getChangesList().stream()
                .limit(Limits.MAX_SECURITY_CHANGES)
                .map(change -> "user %s: set %s, remove %s"
                        .formatted(
                                change.getName(),
                                change.getSetList().stream()
                                        .map(Verifier::getHash)
                                        .toList(),
                                change.getRemoveList()))
                .toList();
        change("alter-user", Operation.ALTER, details, withDecoyKey().setAlterUsers(request), done);
    }

    public void alterAcls(AlterAclsRequest request, Consumer<ChangeResponse> done) {
        Supplier<List<String>> details = () -> Stream.concat(
                        detailsOf("remove ", request.getRemoveList()), detailsOf("add ", request.getAddList()))
                .toList();
        change(
                "alter-acl",
                Operation.ALTER,
                details,
                ControllerCall.newBuilder().setAlterAcls(request),
                response -> done.accept(
                        isEnabled() || response.hasFailure()
                                ? response
                                : response.toBuilder().addWarnings(NOT_ENFORCED).build()));
    }

    public void alterQuotas(AlterQuotasRequest request, Consumer<ChangeResponse> done) {
        change(
                "alter-quota",
                Operation.ALTER_CONFIGS,
                () -> detailsOf(request.getDryRun() ? "dry run " : "", request.getChangesList())
                        .toList(),
                ControllerCall.newBuilder().setAlterQuotas(request),
                done);
    }

    public void listUsers(Consumer<Answer<List<UserInfo>>> done) {
        list(
                Operation.DESCRIBE,
                security -> security.users().values().stream()
                        .map(SecurityCalls::withoutSecrets)
                        .toList(),
                done);
    }

    public void listAcls(Consumer<Answer<List<AclEntry>>> done) {
        list(Operation.DESCRIBE, security -> security.permissions().all(), done);
    }

    public void listQuotas(Consumer<Answer<List<QuotaEntry>>> done) {
        list(
                Operation.DESCRIBE_CONFIGS,
                security -> List.copyOf(security.quotas().byTenant().values()),
                done);
    }

    /** Keeps asking for this administrator until the cluster has had a user. */
    void seat(UserChange firstAdmin) {
        if (!station.view().image().security().hasHadUsers()) {
            ControllerCall call = withDecoyKey().setFirstAdmin(firstAdmin).build();
            station.control.<ChangeResponse>ask(
                    station.loop(),
                    (plane, reply) -> plane.alterSecurity(call, reply),
                    response -> station.loop().schedule(SEAT_AGAIN_MILLIS, () -> seat(firstAdmin)));
        }
    }

    private ControllerCall.Builder withDecoyKey() {
        return ControllerCall.newBuilder().setDecoyKey(ByteString.copyFromUtf8(Scram.secret(station.secrets)));
    }

    private void change(
            String action,
            Operation right,
            Supplier<List<String>> details,
            ControllerCall.Builder unbuilt,
            Consumer<ChangeResponse> done) {
        ControllerCall call = unbuilt.build();
        new Amendment(action, Resource.CLUSTER, Permissions.ANY, details, () -> access.objectionOnCluster(right))
                .make(station, access, (plane, reply) -> plane.alterSecurity(call, reply), done);
    }

    private <T> void list(Operation right, Function<SecurityImage, T> content, Consumer<Answer<T>> done) {
        Consumer<Refusal> refuse = refusal -> done.accept(Answer.refused(refusal));
        station.control.sync(
                station.loop(),
                synced -> access.objectionOnCluster(right)
                        .ifPresentOrElse(
                                refuse,
                                () -> synced.handle(
                                        image -> done.accept(Answer.of(content.apply(image.security()))), refuse)));
    }

    private static Stream<String> detailsOf(String verb, List<? extends Message> parts) {
        return parts.stream().limit(Limits.MAX_SECURITY_CHANGES).map(part -> verb + Amendment.textOf(part));
    }

    private static UserInfo withoutSecrets(UserRecord user) {
        UserInfo.Builder info = UserInfo.newBuilder().setName(user.getName());
        user.getVerifiersList()
                .forEach(each ->
                        info.addVerifiersBuilder().setHash(each.getHash()).setIterations(each.getIterations()));
        return info.build();
    }
}
