package io.keelson.server;

import io.grpc.BindableService;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.keelson.broker.Station;
import io.keelson.quorum.ClusterView;
import io.keelson.wire.Endpoint;
import java.util.List;
import java.util.stream.Stream;

/**
 * gRPC's own health and reflection services. A node is serving while it is registered and has a controller in reach.
 */
final class StandardServices implements AutoCloseable {
    private final HealthStatusManager health = new HealthStatusManager();
    private final List<String> names;
    private boolean isClosed;

    /** The status is that of the node, and of each of the endpoints' services. */
    StandardServices(Station station, List<Endpoint<?, ?>> endpoints) {
        names = Stream.concat(
                        Stream.of(HealthStatusManager.SERVICE_NAME_ALL_SERVICES),
                        endpoints.stream()
                                .map(endpoint -> endpoint.route().method().getServiceName()))
                .distinct()
                .toList();
        report(ClusterView.NONE);
        station.loop().execute(() -> {
            Runnable update = () -> report(station.view());
            station.watch(update);
            update.run();
        });
    }

    /** Many tools know only the earlier version of reflection. */
    @SuppressWarnings("deprecation")
    List<BindableService> all() {
        return List.of(
                health.getHealthService(),
                ProtoReflectionServiceV1.newInstance(),
                io.grpc.protobuf.services.ProtoReflectionService.newInstance());
    }

    /** From now on the node is not serving. */
    @Override
    public synchronized void close() {
        report(ClusterView.NONE);
        isClosed = true;
    }

    private synchronized void report(ClusterView view) {
        boolean isServing =
                !isClosed && view.nodeEpoch().isPresent() && view.controllerId().isPresent();
        names.forEach(name -> health.setStatus(name, isServing ? ServingStatus.SERVING : ServingStatus.NOT_SERVING));
    }
}
