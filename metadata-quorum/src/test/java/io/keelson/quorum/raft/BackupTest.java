package io.keelson.quorum.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.RaftAppend;
import io.keelson.proto.peer.v1.RaftMessage;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A store that is put back from a backup keeps its id, and has forgotten what it acknowledged since. */
class BackupTest {
    @Test
    void aRestoredFollowerCatchesUpUnderTheSameLeader() throws IOException {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode follower = quorum.votersOtherThan(quorum.leader()).get(0);
        StoredState backup = follower.store.contents();
        quorum.commit("a", "b");
        quorum.loop.advance(100);

        restore(follower, backup);
        quorum.start(follower);
        quorum.awaitAgreement();

        assertThat(follower.applied).containsExactly("a", "b");
    }

    @Test
    void anObserverThatIsAheadOfARestoredVoterStopsAndSaysWhy() {
        TestQuorum quorum = TestQuorum.formed(1, 1);
        TestNode observer = quorum.node(2);
        long forgottenIndex = quorum.leader().propose("forgotten");
        quorum.loop.advance(100);

        RaftMessage heartbeat = RaftMessage.newBuilder()
                .setFromStoreId(quorum.leader().member().storeId())
                .setTerm(observer.term + 1)
                .setAppend(
                        RaftAppend.newBuilder().setPreviousIndex(forgottenIndex).setPreviousTerm(observer.term + 1))
                .build();

        assertThatThrownBy(() -> observer.raft.onMessage(1, heartbeat))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("backup");
    }

    private static void restore(TestNode node, StoredState backup) throws IOException {
        node.powerCut();
        node.store.wipe();
        node.store.load();
        node.store.write(new StoreWrite(backup.hardState(), backup.snapshot(), backup.entries(), backup.lastIndex()));
    }
}
