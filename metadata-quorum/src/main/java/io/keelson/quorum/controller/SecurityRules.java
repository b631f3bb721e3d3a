package io.keelson.quorum.controller;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.QuotaChange;
import io.keelson.proto.v1.Tenant;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.Verifier;
import io.keelson.security.Measure;
import io.keelson.security.Permissions;
import io.keelson.security.Principals;
import io.keelson.security.sasl.Scram;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What can be said of a change to users, ACLs or quotas without the metadata. Each method throws a refusal. */
public final class SecurityRules {
    private static final int MAX_SALT_BYTES = 64;
    private static final long MAX_LIMIT = 1L << 53;
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final String GROUP = "(0|[1-9a-f][0-9a-f]{0,3})";

    /** A host is compared as text, so any other way to write it would never match, and never deny. */
    private static final Pattern HOST = Pattern.compile("\\*|%1$s(\\.%1$s){3}|%2$s(:%2$s){7}".formatted(OCTET, GROUP));

    private SecurityRules() {}

    /** Checks whichever change it holds. */
    public static void validate(ControllerCall call) {
        List<UserChange> users = call.getAlterUsers().getChangesList();
        List<QuotaChange> quotas = call.getAlterQuotas().getChangesList();
        AlterAclsRequest acls = call.getAlterAcls();
        if (users.size() + quotas.size() + acls.getAddCount() + acls.getRemoveCount() > Limits.MAX_SECURITY_CHANGES
                || call.getSerializedSize() > Limits.MAX_COORDINATOR_REQUEST_BYTES) {
            throw invalid(
                    "A request may make at most %d changes, of 1 MiB in all. Split it up.",
                    Limits.MAX_SECURITY_CHANGES);
        }
        if (users.stream().map(UserChange::getName).distinct().count() < users.size()
                || quotas.stream()
                                .map(quota -> SecurityChanges.known(quota.getTenant()))
                                .distinct()
                                .count()
                        < quotas.size()) {
            throw invalid("The request has two changes of the same thing. Make them one.");
        }
        users.forEach(SecurityRules::validate);
        acls.getAddList().forEach(SecurityRules::validate);
        quotas.forEach(SecurityRules::validate);
    }

    private static void validate(UserChange change) {
        String name = change.getName();
        // With = or @ a user could pass for the holder of a certificate or of a Kerberos ticket.
        if (!Principals.isName(name, Limits.MAX_ID_CHARS)
                || name.matches("\\*|.*[=@:].*")
                || Principals.named(name).equals(Principals.ANONYMOUS)) {
            throw invalid(
                    "A user cannot be named %s. Use up to %d printable characters without ="
                            + " @ or :, and neither * nor ANONYMOUS.",
                    UserText.quote(name), Limits.MAX_ID_CHARS);
        }
        for (Verifier verifier : change.getSetList()) {
            int keyBytes = Scram.of(verifier.getHash()).map(Scram::keyBytes).orElse(-1);
            if (verifier.getStoredKey().size() != keyBytes
                    || verifier.getServerKey().size() != keyBytes
                    || verifier.getSalt().isEmpty()
                    || verifier.getSalt().size() > MAX_SALT_BYTES
                    || verifier.getIterations() < Scram.MIN_ITERATIONS
                    || verifier.getIterations() > Scram.MAX_ITERATIONS) {
                throw invalid(
                        "A verifier needs SHA-256 or SHA-512, keys of that size, a salt of up to %d"
                                + " bytes, and from %d to %d iterations.",
                        MAX_SALT_BYTES, Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS);
            }
        }
    }

    private static void validate(AclEntry acl) {
        if (!Principals.isValid(acl.getPrincipal())) {
            throw invalid(
                    "%s is no principal. Write User: and a name, or User:* for everyone.",
                    UserText.quote(acl.getPrincipal()));
        }
        if (!HOST.matcher(acl.getHost()).matches()) {
            throw invalid(
                    "%s is no host. Give * or an IP address, written as 10.0.0.1 or 2001:db8:0:0:0:0:0:1 is.",
                    UserText.quote(acl.getHost()));
        }
        List<Operation> operations = Permissions.operationsOn(acl.getResource());
        if (operations.isEmpty()) {
            throw invalid("An ACL is for a topic, a group, a transactional id or the cluster. Give one of those.");
        }
        if (acl.getOperation() != Operation.ALL && !operations.contains(acl.getOperation())) {
            throw invalid(
                    "A %s has no operation %s. Give all, %s.",
                    Permissions.wordFor(acl.getResource()),
                    Permissions.wordFor(acl.getOperation()),
                    operations.stream().map(Permissions::wordFor).collect(Collectors.joining(", ")));
        }
        if (!hasFittingName(acl)) {
            throw invalid(
                    "No %s has %s for its %s. Give a whole name, the start of some as a prefix, or * alone for all.",
                    Permissions.wordFor(acl.getResource()),
                    UserText.quote(acl.getName()),
                    acl.getPrefixed() ? "prefix" : "name");
        }
    }

    private static boolean hasFittingName(AclEntry acl) {
        if (acl.getName().equals(Permissions.ANY)) {
            return !acl.getPrefixed();
        }
        return acl.getResource() == Resource.TOPIC
                ? TopicName.problemWith(acl.getName()).isEmpty()
                : acl.getResource() != Resource.CLUSTER && Principals.isName(acl.getName(), Limits.MAX_ID_CHARS);
    }

    private static void validate(QuotaChange change) {
        Tenant tenant = change.getTenant();
        if ((!tenant.hasUser() && !tenant.hasClientId())
                || !(tenant.getUser().isEmpty() || Principals.isValid(Principals.named(tenant.getUser())))
                || !(tenant.getClientId().isEmpty() || Principals.isName(tenant.getClientId(), Limits.MAX_ID_CHARS))) {
            throw invalid(
                    "A quota is for a user, a client id or both. Give each as one printable line, or as the default.");
        }
        for (String key : Stream.concat(change.getSetMap().keySet().stream(), change.getRemoveList().stream())
                .toList()) {
            if (Measure.withKey(key).isEmpty()) {
                throw invalid(
                        "There is no quota %s. Use %s.",
                        UserText.quote(key),
                        Stream.of(Measure.values()).map(Measure::key).collect(Collectors.joining(", ")));
            }
        }
        if (change.getSetMap().values().stream().anyMatch(limit -> limit < 1 || limit > MAX_LIMIT)) {
            throw invalid(
                    "A quota is a whole number from 1 to %d. To shut a user out, take its rights away.", MAX_LIMIT);
        }
        if (tenant.hasClientId() && change.containsSet(Measure.MAX_CONNECTIONS.key())) {
            throw invalid("max_connections is for a user as a whole. Leave the client id out.");
        }
    }

    @FormatMethod
    static RefusedException invalid(String format, Object... arguments) {
        return new RefusedException(Refusal.of(ErrorCode.INVALID_REQUEST, format, arguments));
    }
}
