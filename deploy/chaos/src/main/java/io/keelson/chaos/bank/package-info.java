/**
 * A bank, as a workload for groups and transactions. Tellers turn each transfer into a debit and a credit, exactly
 * once, whatever happens to them or to the cluster. It runs on a real loop and on a simulated one alike.
 */
@NullMarked
package io.keelson.chaos.bank;

import org.jspecify.annotations.NullMarked;
