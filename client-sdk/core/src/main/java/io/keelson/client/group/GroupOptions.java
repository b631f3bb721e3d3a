package io.keelson.client.group;

import io.keelson.client.OffsetReset;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.Enrolment;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.util.Locale;
import java.util.Optional;

/**
 * The values of {@link ConsumerSettings} that concern a group.
 *
 * @param terms the member's enrolment, without its subscription
 * @param commitsStarts whether a start that {@code latest} chose is committed before anything is delivered
 */
public record GroupOptions(
        String groupId,
        Enrolment terms,
        int heartbeatMillis,
        boolean commitsAutomatically,
        int autoCommitMillis,
        boolean commitsStarts) {
    /** Empty without a {@code group.id}. */
    public static Optional<GroupOptions> from(Settings settings) {
        return from(settings, settings.get(ConsumerSettings.ENABLE_AUTO_COMMIT));
    }

    /** The same for a consumer whose offsets the SDK commits in transactions. */
    public static Optional<GroupOptions> forExactlyOnce(Settings settings) {
        return from(settings, true);
    }

    private static Optional<GroupOptions> from(Settings settings, boolean sdkCommits) {
        String clientId = settings.find(ClientSettings.CLIENT_ID).orElse("");
        Enrolment terms = Enrolment.newBuilder()
                .setAssignor(Assignor.valueOf(
                        settings.get(ConsumerSettings.GROUP_REMOTE_ASSIGNOR).toUpperCase(Locale.ROOT)))
                .setInstanceId(settings.find(ConsumerSettings.GROUP_INSTANCE_ID).orElse(""))
                .setClientId(clientId)
                .setSessionTimeoutMillis(settings.get(ConsumerSettings.SESSION_TIMEOUT_MS))
                .setRebalanceTimeoutMillis(settings.get(ConsumerSettings.MAX_POLL_INTERVAL_MS))
                .build();
        // The coordinator holds a heartbeat for this long, which must outlast neither the session nor the request.
        int longestMillis = Math.min(
                Math.min(terms.getSessionTimeoutMillis(), settings.get(ClientSettings.REQUEST_TIMEOUT_MS)) / 4,
                Limits.MAX_HEARTBEAT_WAIT_MILLIS);
        return settings.find(ConsumerSettings.GROUP_ID)
                .map(id -> new GroupOptions(
                        id,
                        terms,
                        Math.max(1, Math.min(settings.get(ConsumerSettings.HEARTBEAT_INTERVAL_MS), longestMillis)),
                        settings.get(ConsumerSettings.ENABLE_AUTO_COMMIT),
                        settings.get(ConsumerSettings.AUTO_COMMIT_INTERVAL_MS),
                        sdkCommits && ConsumerOptions.from(settings).reset() == OffsetReset.LATEST));
    }

    int sessionMillis() {
        return terms.getSessionTimeoutMillis();
    }

    int maxPollMillis() {
        return terms.getRebalanceTimeoutMillis();
    }

    String quotedId() {
        return UserText.quote(groupId);
    }
}
