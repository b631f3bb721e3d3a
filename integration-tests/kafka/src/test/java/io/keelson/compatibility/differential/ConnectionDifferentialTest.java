package io.keelson.compatibility.differential;

import io.keelson.compatibility.differential.Connection.Pending;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;

/** What holds for every connection, whatever it asks. */
class ConnectionDifferentialTest {
    @Scenario
    void aTooNewGreetingIsAnsweredAndTheConnectionStaysOpen(Side side) {
        Connection node = side.anyNode();
        Pending<ApiVersionsResponseData> tooNew = node.start(new ApiVersionsRequestData(), 99);
        Pending<ApiVersionsResponseData> oldest = node.start(new ApiVersionsRequestData(), 0);

        tooNew.compare("the greeting");
        side.differs("ApiVersions stops at version 4", "apiKeys[18].maxVersion");
        side.compare("the next request's error", oldest.get().errorCode());
    }

    @Scenario
    void anyOtherTooNewRequestClosesTheConnection(Side side) {
        side.anyNode().compare("the request", new MetadataRequestData(), 99);
    }
}
