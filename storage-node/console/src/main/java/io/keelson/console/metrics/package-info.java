/** What each metric means, those that take a survey, and Prometheus's format. */
@NullMarked
package io.keelson.console.metrics;

import org.jspecify.annotations.NullMarked;
