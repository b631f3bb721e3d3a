package io.keelson.server;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.jmx.JmxReporter;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Shows a node's metrics on JMX, as {@code keelson:node=ID,name=METRIC}. */
final class Jmx {
    private Jmx() {}

    static JmxReporter publish(MetricRegistry metrics, int nodeId) {
        JmxReporter reporter = JmxReporter.forRegistry(metrics)
                .createsObjectNamesWith((type, domain, name) -> objectName(nodeId, name))
                .build();
        reporter.start();
        return reporter;
    }

    private static ObjectName objectName(int nodeId, String metric) {
        try {
            return new ObjectName("keelson:node=" + nodeId + ",name=" + metric);
        } catch (MalformedObjectNameException cause) {
            throw new IllegalArgumentException(metric + " cannot be the name of a metric", cause);
        }
    }
}
