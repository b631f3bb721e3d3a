package io.keelson.quorum.image;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.SecurityChanged;
import io.keelson.proto.peer.v1.UserRecord;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.Tenant;
import io.keelson.security.Permissions;
import io.keelson.security.Quotas;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The users, the ACLs and the quotas of an image. It stays the same object until one of them changes.
 *
 * @param users must never change
 * @param decoyKey empty until the cluster has had a user
 */
public record SecurityImage(
        SortedMap<String, UserRecord> users, Permissions permissions, Quotas quotas, ByteString decoyKey) {
    public static final SecurityImage EMPTY =
            new SecurityImage(Collections.emptySortedMap(), Permissions.NONE, Quotas.NONE, ByteString.EMPTY);

    public Optional<UserRecord> user(String name) {
        return Optional.ofNullable(users.get(name));
    }

    public boolean hasHadUsers() {
        return !decoyKey.isEmpty();
    }

    /** The image after these changes. It copies everything, so give them all at once. */
    public SecurityImage after(List<SecurityChanged> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        SortedMap<String, UserRecord> nextUsers = new TreeMap<>(users);
        Set<AclEntry> acls = new LinkedHashSet<>(permissions.all());
        SortedMap<Tenant, QuotaEntry> nextQuotas = new TreeMap<>(quotas.byTenant());
        ByteString key = decoyKey;
        for (SecurityChanged change : changes) {
            change.getUsersList()
                    .forEach(user -> nextUsers.compute(
                            user.getName(), (name, old) -> user.getVerifiersCount() > 0 ? user : null));
            change.getRemovedAclsList().forEach(acls::remove);
            acls.addAll(change.getAddedAclsList());
            change.getQuotasList()
                    .forEach(quota -> nextQuotas.compute(
                            quota.getTenant(), (tenant, old) -> quota.getLimitsCount() > 0 ? quota : null));
            key = key.isEmpty() ? change.getDecoyKey() : key;
        }
        boolean keepsAcls =
                changes.stream().allMatch(change -> change.getAddedAclsCount() + change.getRemovedAclsCount() == 0);
        return new SecurityImage(
                Collections.unmodifiableSortedMap(nextUsers),
                keepsAcls ? permissions : new Permissions(acls),
                new Quotas(nextQuotas),
                key);
    }

    /** What turns the empty image into this one. */
    SecurityChanged toProto() {
        return SecurityChanged.newBuilder()
                .addAllUsers(users.values())
                .addAllAddedAcls(permissions.all())
                .addAllQuotas(quotas.byTenant().values())
                .setDecoyKey(decoyKey)
                .build();
    }

    /** Leaves the secrets out. */
    @Override
    public String toString() {
        return "%d users, %d ACLs and %d quotas"
                .formatted(
                        users.size(),
                        permissions.all().size(),
                        quotas.byTenant().size());
    }
}
