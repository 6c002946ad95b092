/** Opens a user's files as a table in Spark, and refuses those that would silently be misread. */
package io.sparktensor.examples.input;
