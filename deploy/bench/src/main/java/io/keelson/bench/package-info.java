/** Workloads that measure a cluster through any client. Each blocks its caller, and checks what it reads back. */
@NullMarked
package io.keelson.bench;

import org.jspecify.annotations.NullMarked;
