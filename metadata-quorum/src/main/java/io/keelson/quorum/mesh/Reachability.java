package io.keelson.quorum.mesh;

/** What this node's links show about a peer. */
public enum Reachability {
    /** It has been heard from within the last second. */
    UP,
    /** It has not: it may be dead, paused or cut off. */
    SILENT,
    /** Its address refuses connections, so its process is gone. */
    REFUSED
}
