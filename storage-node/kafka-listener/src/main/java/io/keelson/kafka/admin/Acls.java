package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.security.Permissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsMatchingAcl;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData.AclDescription;
import org.apache.kafka.common.message.DescribeAclsResponseData.DescribeAclsResource;

/** DescribeAcls, CreateAcls and DeleteAcls. Each creation and each filter succeeds or fails by itself. */
final class Acls {
    /** These replies cannot carry a warning. MirrorMaker 2 knows this error, and carries on without ACLs. */
    private static final Outcome DISABLED = new Outcome(
            KafkaError.SECURITY_DISABLED,
            "This node does not ask its clients who they are, so no ACL would bind them. See docs/security.md.");

    private final Caller caller;
    private final Changes changes;
    private final ReplyRoom room = new ReplyRoom();

    private Acls(Caller caller) {
        this.caller = caller;
        this.changes = new Changes(caller);
    }

    static void describe(Caller caller, DescribeAclsRequestData request, Consumer<DescribeAclsResponseData> reply) {
        AclFilter filter = new AclFilter(
                request.resourceTypeFilter(),
                request.resourceNameFilter(),
                request.patternTypeFilter(),
                request.principalFilter(),
                request.hostFilter(),
                request.operation(),
                request.permissionType());
        new Acls(caller)
                .list(
                        all -> reply.accept(
                                new DescribeAclsResponseData().setResources(byResource(filter.select(all)))),
                        failure -> reply.accept(new DescribeAclsResponseData()
                                .setErrorCode(failure.code())
                                .setErrorMessage(failure.message())));
    }

    static void create(Caller caller, CreateAclsRequestData request, Consumer<CreateAclsResponseData> reply) {
        InTurn.<AclCreation, AclCreationResult>map(
                caller.broker().loop(),
                request.creations(),
                new Acls(caller)::create,
                results -> reply.accept(new CreateAclsResponseData().setResults(results)));
    }

    static void delete(Caller caller, DeleteAclsRequestData request, Consumer<DeleteAclsResponseData> reply) {
        Acls acls = new Acls(caller);
        Consumer<List<DeleteAclsFilterResult>> answer =
                results -> reply.accept(new DeleteAclsResponseData().setFilterResults(results));
        acls.list(
                all -> InTurn.<DeleteAclsFilter, DeleteAclsFilterResult>map(
                        caller.broker().loop(),
                        request.filters(),
                        (filter, done) -> acls.delete(filterOf(filter).select(all), done),
                        answer),
                failure -> answer.accept(request.filters().stream()
                        .map(any -> acls.resultOf(failure))
                        .toList()));
    }

    private void list(Consumer<List<AclEntry>> onList, Consumer<Outcome> onFailure) {
        if (caller.broker().security().isEnabled()) {
            caller.broker()
                    .security()
                    .listAcls(answer -> answer.handle(onList, refusal -> onFailure.accept(Outcome.of(refusal))));
        } else {
            onFailure.accept(DISABLED);
        }
    }

    private void create(AclCreation asked, Consumer<AclCreationResult> done) {
        Consumer<Outcome> finish = outcome -> done.accept(
                new AclCreationResult().setErrorCode(outcome.code()).setErrorMessage(room.messageOf(outcome)));
        if (!caller.broker().security().isEnabled()) {
            finish.accept(DISABLED);
        } else if (!List.of(AclFilter.LITERAL, AclFilter.PREFIXED).contains(asked.resourcePatternType())
                || !List.of(AclFilter.ALLOW, AclFilter.DENY).contains(asked.permissionType())) {
            finish.accept(new Outcome(
                    KafkaError.INVALID_REQUEST, "An ACL is literal or prefixed, and allows or denies. Say which."));
        } else {
            boolean isCluster = asked.resourceType() == AclEntry.Resource.CLUSTER_VALUE
                    && asked.resourceName().equals(AclFilter.CLUSTER_NAME);
            AclEntry.Builder acl = AclEntry.newBuilder()
                    .setPrincipal(asked.principal())
                    .setHost(asked.host())
                    .setDeny(asked.permissionType() == AclFilter.DENY)
                    .setOperationValue(asked.operation())
                    .setResourceValue(asked.resourceType())
                    .setName(isCluster ? Permissions.ANY : asked.resourceName())
                    .setPrefixed(asked.resourcePatternType() == AclFilter.PREFIXED);
            changes.alter(
                    AlterAclsRequest.newBuilder().addAdd(acl).build(), response -> finish.accept(Outcome.of(response)));
        }
    }

    private void delete(List<AclEntry> selected, Consumer<DeleteAclsFilterResult> done) {
        changes.alter(AlterAclsRequest.newBuilder().addAllRemove(selected).build(), response -> {
            DeleteAclsFilterResult result = resultOf(Outcome.of(response));
            if (!response.hasFailure()
                    && room.take(selected.stream()
                            .mapToLong(AclEntry::getSerializedSize)
                            .sum())) {
                result.setMatchingAcls(selected.stream().map(Acls::deleted).toList());
            }
            done.accept(result);
        });
    }

    private DeleteAclsFilterResult resultOf(Outcome outcome) {
        return new DeleteAclsFilterResult().setErrorCode(outcome.code()).setErrorMessage(room.messageOf(outcome));
    }

    private static AclFilter filterOf(DeleteAclsFilter filter) {
        return new AclFilter(
                filter.resourceTypeFilter(),
                filter.resourceNameFilter(),
                filter.patternTypeFilter(),
                filter.principalFilter(),
                filter.hostFilter(),
                filter.operation(),
                filter.permissionType());
    }

    private static DeleteAclsMatchingAcl deleted(AclEntry acl) {
        return new DeleteAclsMatchingAcl()
                .setResourceType((byte) acl.getResourceValue())
                .setResourceName(AclFilter.nameOf(acl))
                .setPatternType(AclFilter.patternOf(acl))
                .setPrincipal(acl.getPrincipal())
                .setHost(acl.getHost())
                .setOperation((byte) acl.getOperationValue())
                .setPermissionType(AclFilter.permissionOf(acl));
    }

    private static List<DescribeAclsResource> byResource(List<AclEntry> acls) {
        Map<List<Object>, DescribeAclsResource> resources = new LinkedHashMap<>();
        for (AclEntry acl : acls) {
            resources
                    .computeIfAbsent(
                            List.of(acl.getResourceValue(), acl.getName(), acl.getPrefixed()),
                            first -> new DescribeAclsResource()
                                    .setResourceType((byte) acl.getResourceValue())
                                    .setResourceName(AclFilter.nameOf(acl))
                                    .setPatternType(AclFilter.patternOf(acl)))
                    .acls()
                    .add(new AclDescription()
                            .setPrincipal(acl.getPrincipal())
                            .setHost(acl.getHost())
                            .setOperation((byte) acl.getOperationValue())
                            .setPermissionType(AclFilter.permissionOf(acl)));
        }
        return List.copyOf(resources.values());
    }
}
