package io.keelson.client.threaded;

import io.keelson.client.Acl;
import io.keelson.client.ChangeResult;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Quota;
import io.keelson.client.QuotaHolder;
import io.keelson.client.Reason;
import io.keelson.client.UserDescription;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.ListAclsRequest;
import io.keelson.proto.v1.ListAclsResponse;
import io.keelson.proto.v1.ListQuotasRequest;
import io.keelson.proto.v1.ListQuotasResponse;
import io.keelson.proto.v1.ListUsersRequest;
import io.keelson.proto.v1.ListUsersResponse;
import io.keelson.proto.v1.QuotaChange;
import io.keelson.proto.v1.Tenant;
import io.keelson.proto.v1.UserChange;
import io.keelson.security.Passwords;
import io.keelson.security.Quotas;
import io.keelson.security.sasl.Scram;
import io.keelson.wire.Route;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The admin client's work on users, ACLs and quotas. Runs on the caller's thread. */
final class SecurityAdmin {
    private final AdminSteps steps;

    SecurityAdmin(AdminSteps steps) {
        this.steps = steps;
    }

    ChangeResult setPassword(String user, String password) {
        try {
            return alter(Scram.passwordOf(user, Passwords.require(password), new SecureRandom()));
        } catch (RefusedException unfit) {
            throw new NotWrittenException(
                    Reason.INVALID_REQUEST, unfit.refusal().message());
        }
    }

    ChangeResult deleteUser(String user) {
        if (AdminSteps.preparing(this::listUsers).stream()
                .noneMatch(known -> known.name().equals(user))) {
            throw new NotWrittenException(
                    Reason.UNKNOWN_USER,
                    "There is no user %s. Check the name with `keelson user list`.".formatted(UserText.quote(user)));
        }
        return alter(UserChange.newBuilder()
                .setName(user)
                .addAllRemove(Stream.of(Scram.values()).map(Scram::hash).toList())
                .build());
    }

    List<UserDescription> listUsers() {
        return steps
                .look(Route.LIST_USERS, ListUsersRequest.getDefaultInstance(), ListUsersResponse::getFailure)
                .getUsersList()
                .stream()
                .map(user -> new UserDescription(
                        user.getName(),
                        user.getVerifiersList().stream()
                                .flatMap(verifier -> Scram.of(verifier.getHash()).stream())
                                .map(scram -> scram.mechanism().toString())
                                .toList()))
                .toList();
    }

    ChangeResult alterAcls(Collection<Acl> added, Collection<Acl> removed) {
        AlterAclsRequest.Builder request = AlterAclsRequest.newBuilder();
        added.forEach(acl -> request.addAdd(entryOf(acl)));
        removed.forEach(acl -> request.addRemove(entryOf(acl)));
        return steps.alter(Route.ALTER_ACLS, request.build());
    }

    List<Acl> listAcls() {
        return steps
                .look(Route.LIST_ACLS, ListAclsRequest.getDefaultInstance(), ListAclsResponse::getFailure)
                .getAclsList()
                .stream()
                .map(SecurityAdmin::aclOf)
                .toList();
    }

    ChangeResult alterQuota(QuotaHolder holder, Map<String, Long> set, Collection<String> removed) {
        QuotaChange.Builder change = QuotaChange.newBuilder()
                .setTenant(Quotas.tenant(
                        holder.user().orElse(null), holder.clientId().orElse(null)))
                .putAllSet(set)
                .addAllRemove(removed);
        return steps.alter(
                Route.ALTER_QUOTAS,
                AlterQuotasRequest.newBuilder().addChanges(change).build());
    }

    List<Quota> listQuotas() {
        return steps
                .look(Route.LIST_QUOTAS, ListQuotasRequest.getDefaultInstance(), ListQuotasResponse::getFailure)
                .getQuotasList()
                .stream()
                .map(quota -> new Quota(holderOf(quota.getTenant()), quota.getLimitsMap()))
                .toList();
    }

    private ChangeResult alter(UserChange change) {
        return steps.alter(
                Route.ALTER_USERS,
                AlterUsersRequest.newBuilder().addChanges(change).build());
    }

    private static QuotaHolder holderOf(Tenant tenant) {
        return new QuotaHolder(
                Optional.of(tenant.getUser()).filter(any -> tenant.hasUser()),
                Optional.of(tenant.getClientId()).filter(any -> tenant.hasClientId()));
    }

    private static AclEntry entryOf(Acl acl) {
        return AclEntry.newBuilder()
                .setPrincipal(acl.principal())
                .setHost(acl.host())
                .setDeny(acl.isDenial())
                .setOperation(AclEntry.Operation.valueOf(acl.operation().name()))
                .setResource(AclEntry.Resource.valueOf(acl.resource().name()))
                .setName(acl.name())
                .setPrefixed(acl.isPrefixed())
                .build();
    }

    /** A list that silently lacked an ACL would mislead, so one that is too new fails it. */
    private static Acl aclOf(AclEntry entry) {
        try {
            return new Acl(
                    entry.getPrincipal(),
                    entry.getDeny(),
                    Acl.Operation.valueOf(entry.getOperation().name()),
                    Acl.Resource.valueOf(entry.getResource().name()),
                    entry.getName(),
                    entry.getPrefixed(),
                    entry.getHost());
        } catch (IllegalArgumentException unknown) {
            throw new KeelsonException(
                    Reason.INTERNAL,
                    "The cluster has an ACL of a kind that this client does not know. Upgrade the client.",
                    unknown);
        }
    }
}
