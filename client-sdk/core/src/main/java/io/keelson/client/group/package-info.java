/** The core of a consumer that has a group: its membership, where its partitions start, and its commits. */
@NullMarked
package io.keelson.client.group;

import org.jspecify.annotations.NullMarked;
