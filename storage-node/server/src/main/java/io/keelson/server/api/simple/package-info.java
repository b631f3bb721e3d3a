/** The service for clients with no SDK. It does for them what an SDK would: batches, leaders and retries. */
@NullMarked
package io.keelson.server.api.simple;

import org.jspecify.annotations.NullMarked;
