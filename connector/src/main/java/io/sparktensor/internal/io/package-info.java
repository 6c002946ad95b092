/** TFRecord files on Hadoop file systems, and what the read modes do with their damage. */
package io.sparktensor.internal.io;
