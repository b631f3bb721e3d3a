package io.keelson.coordinator.journal;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import io.keelson.settings.Settings;

/** What the coordinators of one loop share. */
public record Surroundings(Loop loop, Clocks clocks, Settings settings, CoordinatorHost host, MetricRegistry metrics) {}
