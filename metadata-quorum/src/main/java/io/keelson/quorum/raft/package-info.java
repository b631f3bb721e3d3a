/** Raft: one replicated log of opaque entries, for the voters and the observers of a cluster. */
@NullMarked
package io.keelson.quorum.raft;

import org.jspecify.annotations.NullMarked;
