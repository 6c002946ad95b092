/**
 * How columns become features. A {@link io.sparktensor.internal.layout.RecordLayout} is planned
 * once from a schema and options, and drives the writer, the reader and the generated parser alike.
 */
package io.sparktensor.internal.layout;
