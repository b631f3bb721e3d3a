package io.keelson.client.admin;

import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NodeActivity;
import io.keelson.client.NodeDescription;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.DescribeActivityRequest;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.wire.Call;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Asks each node that is up about itself, once. Runs on the session's loop. */
final class RollCall {
    private static final long TIMEOUT_MILLIS = 2000;

    private final ClusterSession session;
    private final Reply<List<NodeActivity>> reply;
    private final Map<Integer, NodeActivity> answers = new TreeMap<>();
    private Optional<Refusal> denial = Optional.empty();
    private int awaited = 1;

    RollCall(ClusterSession session, Reply<List<NodeActivity>> reply) {
        this.session = session;
        this.reply = reply;
    }

    void start(ClusterDescription cluster) {
        for (NodeDescription node : cluster.nodes()) {
            if (node.isUp()) {
                awaited++;
                new Call<>(this::onAnswer, silence -> countDown())
                        .start(
                                session.loop(),
                                session.dialer(),
                                Address.parse(node.address()),
                                Route.DESCRIBE_ACTIVITY,
                                DescribeActivityRequest.getDefaultInstance(),
                                TIMEOUT_MILLIS);
            }
        }
        countDown();
    }

    private void onAnswer(DescribeActivityResponse answer) {
        if (answer.hasFailure()) {
            denial = Optional.of(Refusal.from(answer.getFailure()));
        } else {
            answers.put(answer.getNodeId(), Descriptions.activityOf(answer));
        }
        countDown();
    }

    private void countDown() {
        if (--awaited == 0) {
            denial.map(Diagnosis::of)
                    .ifPresentOrElse(
                            why -> reply.fail(new KeelsonException(why.reason(), why.message())),
                            () -> reply.succeed(List.copyOf(answers.values())));
        }
    }
}
