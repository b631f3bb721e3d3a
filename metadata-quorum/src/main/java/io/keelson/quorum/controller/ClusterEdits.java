package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.ClusterConfigured;
import io.keelson.proto.peer.v1.FormatFinalized;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Release;
import io.keelson.settings.ClusterSettings;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Changes the cluster's own settings and its format. Each method may throw {@link RefusedException}. */
public final class ClusterEdits {
    private ClusterEdits() {}

    public static void validate(ConfigureClusterRequest request) {
        ClusterSettings.CATALOG.parse(request.getSetMap());
        Set<String> seen = new HashSet<>(request.getSetMap().keySet());
        for (String name : request.getResetList()) {
            if (!seen.add(ClusterSettings.CATALOG.named(name).name())) {
                throw refuse(ErrorCode.INVALID_SETTING, "%s is changed twice in one request. Name it once.", name);
            }
        }
    }

    static ChangeResponse apply(Decision decision, ConfigureClusterRequest request) {
        validate(request);
        Map<String, String> before = decision.committed().cluster().settings().given();
        Map<String, String> after = new TreeMap<>(before);
        request.getResetList().forEach(after::remove);
        request.getSetMap()
                .forEach((name, text) ->
                        after.put(name, ClusterSettings.CATALOG.named(name).normalize(text)));
        if (!after.equals(before) && !request.getDryRun()) {
            decision.add(MetadataRecord.newBuilder()
                    .setClusterConfigured(ClusterConfigured.newBuilder().putAllSettings(after))
                    .build());
        }
        return ChangeResponse.getDefaultInstance();
    }

    static ChangeResponse finalizeFormat(Decision decision, int version) {
        MetadataImage image = decision.outcome();
        int current = image.cluster().formatVersion();
        if (version < current) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "The cluster has finalized format %d, which cannot be undone. Give that or a later one.",
                    current);
        }
        if (version == current) {
            return ChangeResponse.getDefaultInstance();
        }
        if (version > Release.newestFormat()
                || image.nodes().values().stream().anyMatch(node -> node.formatVersion() < version)) {
            throw refuse(
                    ErrorCode.UNSAFE_CHANGE,
                    "Not every node can use format %d. Upgrade those that `keelson cluster format`"
                            + " shows to be behind, or decommission them.",
                    version);
        }
        decision.add(MetadataRecord.newBuilder()
                .setFormatFinalized(FormatFinalized.newBuilder().setVersion(version))
                .build());
        return ChangeResponse.getDefaultInstance();
    }
}
