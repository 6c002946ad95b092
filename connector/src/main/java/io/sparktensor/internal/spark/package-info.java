/** What differs between Spark versions, and the settings read from a session. */
package io.sparktensor.internal.spark;
