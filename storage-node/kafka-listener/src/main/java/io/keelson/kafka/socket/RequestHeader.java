package io.keelson.kafka.socket;

import io.keelson.kafka.protocol.Api;

/** What comes before the body of a request. */
record RequestHeader(Api<?, ?> api, short version, int correlationId, String clientId) {
    /** The reply to ApiVersions must be legible to a client that does not yet know what the node speaks. */
    boolean hasTagsInReply() {
        return version >= api.firstFlexibleVersion() && api.key() != Api.API_VERSIONS;
    }
}
