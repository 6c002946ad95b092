/** Every option: its name, its values and its default. */
package io.sparktensor.internal.options;
