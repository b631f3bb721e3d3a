package io.keelson.quorum.image;

/**
 * What this release can read and write. A cluster uses a format only once the operator has finalized it, so code for a
 * newer one, on disk or on a wire, must wait for {@link ClusterState#formatVersion}.
 */
public final class Release {
    private Release() {}

    /** It is a method so that nothing inlines it, and a test can stand in for a later release. */
    public static int newestFormat() {
        return 1;
    }
}
