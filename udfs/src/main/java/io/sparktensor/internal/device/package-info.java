/** Fill and reshape as checked requests, and the devices that run them. Needs no Spark. */
package io.sparktensor.internal.device;
