package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.kafka.protocol.Operations;
import io.keelson.quorum.image.NodeRegistration;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;

/** Gives the cluster's id and its brokers. */
final class DescribeCluster {
    private static final byte BROKERS = 1;
    private static final byte CONTROLLERS = 2;

    private DescribeCluster() {}

    static void handle(Caller caller, DescribeClusterRequestData request, Consumer<DescribeClusterResponseData> reply) {
        if (request.endpointType() != BROKERS) {
            reply.accept(refusal(new Outcome(
                    request.endpointType() == CONTROLLERS
                            ? KafkaError.MISMATCHED_ENDPOINT_TYPE
                            : KafkaError.UNSUPPORTED_ENDPOINT_TYPE,
                    "Only brokers serve Kafka's clients, and they pass everything on. Use bootstrap.servers.")));
        } else if (caller.directory().isCurrent()) {
            reply.accept(describe(caller, request));
        } else {
            Changes.afterSync(
                    caller,
                    lookup -> reply.accept(lookup.staleness()
                            .map(cause -> refusal(Outcome.of(cause)))
                            .orElseGet(() -> describe(caller, request))));
        }
    }

    private static DescribeClusterResponseData describe(Caller caller, DescribeClusterRequestData request) {
        Directory directory = caller.directory();
        DescribeClusterResponseData response = new DescribeClusterResponseData()
                .setClusterId(directory.view().clusterId())
                .setControllerId(directory.controllerId())
                .setClusterAuthorizedOperations(
                        Operations.onCluster(caller, request.includeClusterAuthorizedOperations()));
        for (NodeRegistration node : directory.view().image().nodes().values()) {
            if (node.isStorage() && (!node.fenced() || request.includeFencedBrokers())) {
                node.kafkaAddress()
                        .ifPresent(address -> response.brokers()
                                .add(new DescribeClusterBroker()
                                        .setBrokerId(node.id())
                                        .setHost(address.host())
                                        .setPort(address.port())
                                        .setRack(node.rack().orElse(null))
                                        .setIsFenced(node.fenced())));
            }
        }
        return response;
    }

    private static DescribeClusterResponseData refusal(Outcome outcome) {
        return new DescribeClusterResponseData().setErrorCode(outcome.code()).setErrorMessage(outcome.message());
    }
}
