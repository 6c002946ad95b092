/** TFRecord files as sequences of opaque records: framing, checksums, compression and splits. */
package io.sparktensor.internal.container;
