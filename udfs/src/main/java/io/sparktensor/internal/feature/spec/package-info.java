/**
 * What an encoder is: the spec that a user writes, and the fitted features with the JSON and the
 * checksum that they are stored with. Nothing here knows Spark.
 */
package io.sparktensor.internal.feature.spec;
