package io.keelson.console.metrics;

import com.codahale.metrics.MetricRegistry;
import com.google.protobuf.ByteString;
import io.keelson.console.http.Response;
import io.keelson.proto.v1.AclEntry.Resource;

/** Answers Prometheus. It blocks. */
public final class Scrapes {
    /** Which topics and groups the caller may know of. */
    public interface Sight {
        boolean sees(Resource resource, String name);
    }

    private final MetricRegistry metrics;
    private final Survey survey;

    public Scrapes(MetricRegistry metrics, Survey survey) {
        this.metrics = metrics;
        this.survey = survey;
    }

    public Response answer(Sight sight) {
        survey.awaitFresh();
        return Response.of(
                200,
                "text/plain; version=0.0.4; charset=utf-8",
                ByteString.copyFromUtf8(Exposition.of(metrics, sight)));
    }
}
