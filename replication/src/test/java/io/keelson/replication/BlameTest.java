package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.replication.FakeLog.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlameTest extends Story {
    @Test
    void followerThatAnswersButStaysBehindIsDroppedAtTheLagLimit() {
        orders.logOn(c).stall(Job.SYNC);
        orders.write("paid");
        loop.advance(29_000);
        assertThat(orders.wishesOf(a)).isEmpty();

        loop.advance(2000);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B]");
    }

    @Test
    void leaderWhoseSyncsStallResignsAndBlamesNoFollower() {
        orders.logOn(a).stall(Job.SYNC);
        orders.write("paid");
        loop.advance(PAST_DISK_STALL_MILLIS);
        assertThat(orders.wishesOf(a)).containsExactly("RESIGN");

        loop.advance(PAST_LAG_LIMIT_MILLIS);
        assertThat(orders.wishesOf(a)).containsExactly("RESIGN");
    }

    @Test
    void leaderWhoseReadsStallResignsAndBlamesNoFollower() {
        orders.logOn(a).stall(Job.READ);
        orders.burst(2 * FakeLog.CACHED_BATCHES);
        loop.advance(PAST_LAG_LIMIT_MILLIS);

        assertThat(orders.wishesOf(a)).containsExactly("RESIGN");
    }

    @Test
    void leaderThatReachesNoFollowerResigns() {
        isolate(a);
        orders.write("paid");
        loop.advance(PAST_SILENCE_MILLIS);

        assertThat(orders.wishesOf(a)).last().isEqualTo("RESIGN");
    }

    @Test
    void pausedLeaderBlamesNobody() {
        isolate(a);
        Write write = orders.write("paid");
        loop.freeze(2 * PAST_LAG_LIMIT_MILLIS);
        aMomentPasses();
        network.heal();
        aMomentPasses();

        assertThat(a.requests).isEmpty();
        assertThat(write.offset()).isZero();
    }

    @Test
    void idlePartitionSendsOnlyHeartbeatsAndIsNeverLagging() {
        orders.write("paid");
        a.wire.sent.clear();
        loop.advance(PAST_LAG_LIMIT_MILLIS);
        assertThat(a.wire.sent).isNotEmpty().allMatch(frame -> frame.getMessagesCount() == 0 && !frame.hasHello());

        nodes.forEach(node -> orders.logOn(node).stall(Job.SYNC));
        orders.write("shipped");
        assertThat(a.requests).isEmpty();
    }

    @Test
    void newRoundAfterAQuietPeriodIsNotLag() {
        orders.write("paid");
        loop.advance(PAST_LAG_LIMIT_MILLIS);
        List<FollowerMessage> abandons = a.wire.received.stream()
                .map(message -> message.toBuilder().setAbandoned(true).build())
                .toList();

        a.wire.incoming = frame -> frame.toBuilder()
                .clearMessages()
                .addAllMessages(abandons)
                .addAllMessages(frame.getMessagesList().stream()
                        .filter(message -> !message.hasSyncedEndOffset())
                        .toList())
                .build();
        aMomentPasses();
        assertThat(a.requests).isEmpty();
    }

    @Test
    void leaderThatReadsSteadilyForLongDoesNotResign() {
        orders.logOn(a).takeMillisToRead(200);
        Write last = orders.burst(200);
        loop.advance(2 * PAST_LAG_LIMIT_MILLIS);

        assertThat(a.requests).isEmpty();
        assertThat(last.offset()).isEqualTo(199);
    }

    @Test
    void slowFollowerCannotHideBehindTheLeadersReads() {
        orders.logOn(a).takeMillisToRead(120);
        orders.burst(35);
        for (int i = 0; i < 4; i++) {
            orders.logOn(c).stall(Job.SYNC);
            loop.advance(10_000);
            orders.logOn(c).resume();
            loop.advance(1);
        }

        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B]");
    }
}
