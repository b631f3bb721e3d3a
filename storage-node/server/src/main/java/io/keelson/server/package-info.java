/** A node as a process: its file of settings, and real threads, sockets and disks. */
@NullMarked
package io.keelson.server;

import org.jspecify.annotations.NullMarked;
