/** A cluster for an application's tests: {@link KeelsonCluster}. It uses only the JDK and JUnit. */
@NullMarked
package io.keelson.testkit;

import org.jspecify.annotations.NullMarked;
