package io.keelson.wire.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusesTest {
    @Test
    void onlyAnUnknownOutcomeIsUnknownAndNoRefusalIsOk() {
        List<ErrorCode> codes = List.of(ErrorCode.values());

        assertThat(codes)
                .filteredOn(code -> statusOf(code) == Status.Code.UNKNOWN)
                .containsExactly(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(codes).map(StatusesTest::statusOf).doesNotContain(Status.Code.OK);
    }

    private static Status.Code statusOf(ErrorCode code) {
        return Statuses.of(new Refusal(code, "No")).getCode();
    }
}
