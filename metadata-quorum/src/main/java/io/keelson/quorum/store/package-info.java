/** Raft's store on RocksDB, and the guard file that shows when it has lost a write. */
@NullMarked
package io.keelson.quorum.store;

import org.jspecify.annotations.NullMarked;
