package io.keelson.broker.access;

import io.keelson.proto.v1.UserChange;
import io.keelson.security.sasl.Conversation;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * What a node uses of the world to check its clients. Any thread may use each.
 *
 * @param loginThread runs the steps of logins, which take milliseconds each
 * @param secrets a secure generator, in a real node
 * @param kerberos begins a node's end of GSSAPI, if it has a keytab
 * @param firstAdmin the user to create in a cluster that has never had one
 */
public record AccessEnvironment(
        Executor loginThread,
        RandomGenerator secrets,
        Optional<AuditLog> audit,
        Optional<Supplier<Conversation.Examination>> kerberos,
        Optional<UserChange> firstAdmin) {

    /** With no files at all. */
    public static AccessEnvironment bare(Executor loginThread, RandomGenerator secrets) {
        return new AccessEnvironment(loginThread, secrets, Optional.empty(), Optional.empty(), Optional.empty());
    }
}
