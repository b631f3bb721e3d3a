package io.keelson.server;

import io.keelson.broker.NodeConfig;
import io.keelson.model.CannotRunException;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.PropertiesFile;
import java.nio.file.Path;

/** A node's properties file. */
public final class NodeFile {
    private NodeFile() {}

    /**
     * Reads and checks the file.
     *
     * @throws CannotRunException if it cannot be read, or a setting in it is wrong
     */
    public static NodeConfig read(Path file) {
        try {
            return new NodeConfig(
                    PropertiesFile.read(file, NodeSettings.CATALOG, "a node's properties file"), folderOf(file));
        } catch (RefusedException wrong) {
            throw refusing(file, wrong);
        }
    }

    /** Where its relative paths start. */
    static Path folderOf(Path file) {
        return file.toAbsolutePath().resolveSibling("");
    }

    static CannotRunException refusing(Path file, RefusedException wrong) {
        return new CannotRunException("Cannot start from " + UserText.quote(file.toString()) + ": "
                + wrong.refusal().message());
    }
}
