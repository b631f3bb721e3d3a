package io.keelson.simulation.random;

import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.ChangeResult;
import io.keelson.client.NewTopic;
import io.keelson.client.Reason;
import io.keelson.client.TopicChange;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.Reply;
import io.keelson.loop.Loop;
import io.keelson.simulation.SimulatedCluster;
import java.util.Map;

/** Creates the run's topic, however many tries that takes, and then keeps the controller busy with other changes. */
final class Operator {
    private static final String SCRATCH_TOPIC = "scratch";

    private final Plan plan;
    private final Dice dice;
    private final Loop loop;
    private final AdminCore admin;
    private boolean active = true;

    Operator(SimulatedCluster cluster, Plan plan, Dice dice) {
        ClientContext client = cluster.newClient("operator");
        this.plan = plan;
        this.dice = dice;
        this.loop = client.loop();
        this.admin = new AdminCore(cluster.openSession(client));
        cluster.history().allowances().allow(Clients.TOPIC, plan.policy().settings());
        loop.execute(this::createTheTopic);
    }

    void stop() {
        active = false;
    }

    private void createTheTopic() {
        admin.createTopic(topicNamed(Clients.TOPIC), Reply.of(created -> meddleSoon(), failure -> {
            if (failure.reason() == Reason.TOPIC_EXISTS) {
                meddleSoon();
            } else {
                loop.schedule(100, this::createTheTopic);
            }
        }));
    }

    private void meddleSoon() {
        loop.schedule(dice.anyScale(200, 6000), () -> {
            if (active) {
                meddle(Reply.of(done -> meddleSoon(), failure -> meddleSoon()));
            }
        });
    }

    private void meddle(Reply<ChangeResult> reply) {
        TopicChange change = TopicChange.of(Clients.TOPIC);
        int lowestSafeMinimum = plan.victim().isPresent() ? 2 : 1;
        switch (dice.between(1, 5)) {
            case 1 -> admin.createTopic(topicNamed(SCRATCH_TOPIC), reply);
            case 2 -> admin.deleteTopic(SCRATCH_TOPIC, reply);
            case 3 -> admin.alterTopic(change.withPartitions(plan.partitions() + 1), reply);
            case 4 -> admin.alterTopic(change.withSetting("segment.bytes", dice.of("1024", "50000")), reply);
            default ->
                admin.alterTopic(
                        change.withSetting(
                                "min.insync.replicas",
                                String.valueOf(dice.between(lowestSafeMinimum, plan.replicas()))),
                        reply);
        }
    }

    private NewTopic topicNamed(String name) {
        NewTopic topic = NewTopic.named(name)
                .withPartitions(plan.partitions())
                .withReplicationFactor(plan.replicas())
                .withSetting("min.insync.replicas", String.valueOf(plan.minInSync()));
        for (Map.Entry<String, String> setting : plan.policy().settings().entrySet()) {
            topic = topic.withSetting(setting.getKey(), setting.getValue());
        }
        return topic;
    }
}
