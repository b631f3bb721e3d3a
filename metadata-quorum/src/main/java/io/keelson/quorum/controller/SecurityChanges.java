package io.keelson.quorum.controller;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.SecurityChanged;
import io.keelson.proto.peer.v1.UserRecord;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.QuotaChange;
import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.Tenant;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.Verifier;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.SecurityImage;
import io.keelson.security.Permissions;
import io.keelson.security.Principals;
import io.keelson.security.Quotas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides one change to users, ACLs or quotas. A repeat leaves them as the first did. */
final class SecurityChanges {
    private final MetadataImage committed;
    private final SecurityImage before;
    private final SecurityChanged.Builder record = SecurityChanged.newBuilder();
    private final ChangeResponse.Builder response = ChangeResponse.newBuilder();

    private SecurityChanges(MetadataImage committed) {
        this.committed = committed;
        this.before = committed.security();
    }

    static ChangeResponse decide(Decision decision, ControllerCall call) {
        SecurityRules.validate(call);
        SecurityChanges changes = new SecurityChanges(decision.committed());
        if (call.hasFirstAdmin() && !changes.before.hasHadUsers()) {
            changes.addAdmin(call.getFirstAdmin());
        }
        call.getAlterUsers().getChangesList().forEach(changes::alter);
        call.getAlterQuotas().getChangesList().forEach(changes::alter);
        changes.alter(call.getAlterAcls());
        SecurityChanged record = changes.finish(call.getDecoyKey());
        if (!record.equals(SecurityChanged.getDefaultInstance())
                && !call.getAlterQuotas().getDryRun()) {
            decision.add(MetadataRecord.newBuilder().setSecurityChanged(record).build());
        }
        return changes.response.build();
    }

    /** Without any fields of a later release, which would make it unequal to itself. */
    static Tenant known(Tenant tenant) {
        return Quotas.tenant(
                tenant.hasUser() ? tenant.getUser() : null, tenant.hasClientId() ? tenant.getClientId() : null);
    }

    private static AclEntry known(AclEntry acl) {
        return acl.toBuilder()
                .setUnknownFields(UnknownFieldSet.getDefaultInstance())
                .build();
    }

    private void addAdmin(UserChange admin) {
        alter(admin);
        for (Resource resource : List.of(Resource.CLUSTER, Resource.TOPIC, Resource.GROUP, Resource.TRANSACTIONAL_ID)) {
            record.addAddedAclsBuilder()
                    .setPrincipal(Principals.named(admin.getName()))
                    .setHost(Permissions.ANY)
                    .setOperation(Operation.ALL)
                    .setResource(resource)
                    .setName(Permissions.ANY);
        }
    }

    private void alter(UserChange change) {
        Optional<UserRecord> old = before.user(change.getName());
        Map<Integer, Verifier> verifiers = new TreeMap<>();
        old.ifPresent(user -> user.getVerifiersList().forEach(each -> verifiers.put(each.getHashValue(), each)));
        change.getRemoveValueList().forEach(verifiers::remove);
        change.getSetList()
                .forEach(each -> verifiers.put(
                        each.getHashValue(),
                        each.toBuilder()
                                .setUnknownFields(UnknownFieldSet.getDefaultInstance())
                                .build()));
        if (old.isPresent() || !verifiers.isEmpty()) {
            record.addUsersBuilder()
                    .setName(change.getName())
                    .setId(old.map(UserRecord::getId).orElse(committed.offset() + 1))
                    .addAllVerifiers(verifiers.values());
        }
        String principal = Principals.named(change.getName());
        if (old.isPresent()
                && verifiers.isEmpty()
                && before.permissions().all().stream()
                        .anyMatch(acl -> acl.getPrincipal().equals(principal))) {
            response.addWarnings(
                    "ACLs still name %s, and a new user of that name would have them. `keelson acl list` shows them."
                            .formatted(UserText.quote(principal)));
        }
    }

    private void alter(AlterAclsRequest request) {
        request.getRemoveList().stream()
                .filter(before.permissions()::contains)
                .map(SecurityChanges::known)
                .forEach(record::addRemovedAcls);
        request.getAddList().stream().map(SecurityChanges::known).forEach(record::addAddedAcls);
    }

    private void alter(QuotaChange change) {
        Tenant tenant = known(change.getTenant());
        Map<String, Long> limits = new TreeMap<>(before.quotas()
                .byTenant()
                .getOrDefault(tenant, QuotaEntry.getDefaultInstance())
                .getLimitsMap());
        change.getRemoveList().forEach(limits::remove);
        limits.putAll(change.getSetMap());
        record.addQuotasBuilder().setTenant(tenant).putAllLimits(limits);
    }

    private SecurityChanged finish(ByteString decoyKey) {
        if (record.getUsersCount() > 0 && !before.hasHadUsers()) {
            record.setDecoyKey(decoyKey);
        }
        SecurityImage after = before.after(List.of(record.build()));
        if (after.users().size() > Limits.MAX_USERS
                || after.permissions().all().size() > Limits.MAX_ACLS
                || after.quotas().byTenant().size() > Limits.MAX_QUOTAS) {
            throw SecurityRules.invalid(
                    "A cluster may have %d users, %d ACLs and %d quotas. Remove some, and use prefixes and defaults.",
                    Limits.MAX_USERS, Limits.MAX_ACLS, Limits.MAX_QUOTAS);
        }
        return after.equals(before) ? SecurityChanged.getDefaultInstance() : record.build();
    }
}
