/**
 * Opens a user's files with Spark's readers, and refuses those that the readers would silently get
 * wrong.
 */
package io.sparktensor.examples.input;
