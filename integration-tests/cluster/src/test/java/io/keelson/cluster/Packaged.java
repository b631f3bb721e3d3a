package io.keelson.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.keelson.dev.DevLayout;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Passes over a class unless the build has packaged the nodes. */
public final class Packaged implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        String build = DevLayout.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        assumeTrue(build.endsWith(".jar"), "These tests run packaged nodes, so they need `mvn verify`.");
    }
}
