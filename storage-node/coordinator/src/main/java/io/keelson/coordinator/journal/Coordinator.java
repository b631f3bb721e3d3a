package io.keelson.coordinator.journal;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The state of one partition of an internal topic, and the rules that change it. Owned by that partition's loop. */
public interface Coordinator {
    /**
     * The only way in which durable state changes. On a load it is given the last value of each key, in any order.
     *
     * @param value null to delete the key
     */
    void replay(ByteString key, @Nullable ByteString value) throws InvalidProtocolBufferException;

    /** Answers once, perhaps from inside this call. */
    void answer(LeaderCall call, Consumer<LeaderReply> reply);

    /** Does what is due. It is called every 100 ms. */
    void tick();

    /** The leadership is over. Whoever is waiting is refused. */
    void close(Refusal why);
}
