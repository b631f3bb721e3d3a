package io.keelson.quorum.raft;

import java.io.IOException;

/** Where Raft keeps what must outlive the process. Both methods may block. */
public interface RaftStore {
    /** Everything in the store. Called once, before any write. */
    StoredState load();

    /** Makes the whole change durable before it returns. A crash leaves all of it or none. */
    void write(StoreWrite write) throws IOException;
}
