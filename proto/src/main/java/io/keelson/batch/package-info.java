/** The record batch: the one format of records on disk and on the wire. */
@NullMarked
package io.keelson.batch;

import org.jspecify.annotations.NullMarked;
