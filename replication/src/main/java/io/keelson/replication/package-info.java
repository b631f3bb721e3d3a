/** The replicas of one data loop: their roles, their streams, the ISR and the high watermark. */
@NullMarked
package io.keelson.replication;

import org.jspecify.annotations.NullMarked;
