package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import java.util.Collections;
import java.util.function.Consumer;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;

/** There are no ACLs. MirrorMaker 2 knows the error that says so, and carries on without them. */
final class Acls {
    private static final Outcome DISABLED =
            new Outcome(KafkaError.SECURITY_DISABLED, "Keelson has no ACLs: every client may do everything.");

    private Acls() {}

    static void describe(Caller caller, DescribeAclsRequestData request, Consumer<DescribeAclsResponseData> reply) {
        reply.accept(
                new DescribeAclsResponseData().setErrorCode(DISABLED.code()).setErrorMessage(DISABLED.message()));
    }

    static void create(Caller caller, CreateAclsRequestData request, Consumer<CreateAclsResponseData> reply) {
        AclCreationResult result =
                new AclCreationResult().setErrorCode(DISABLED.code()).setErrorMessage(DISABLED.message());
        reply.accept(new CreateAclsResponseData()
                .setResults(Collections.nCopies(request.creations().size(), result)));
    }

    static void delete(Caller caller, DeleteAclsRequestData request, Consumer<DeleteAclsResponseData> reply) {
        DeleteAclsFilterResult result =
                new DeleteAclsFilterResult().setErrorCode(DISABLED.code()).setErrorMessage(DISABLED.message());
        reply.accept(new DeleteAclsResponseData()
                .setFilterResults(Collections.nCopies(request.filters().size(), result)));
    }
}
