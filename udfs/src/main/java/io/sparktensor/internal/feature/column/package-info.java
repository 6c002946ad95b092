/**
 * The arithmetic of features over Catalyst's values: scalars, nested arrays, NULLs and defaults.
 * The SQL functions and the encoder both run these.
 */
package io.sparktensor.internal.feature.column;
