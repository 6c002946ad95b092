/**
 * What the bundle is measured against: the usual way to do each job, with TensorFlow's generated
 * protobuf classes, written as well as that way allows.
 */
package io.sparktensor.benchmarks.baseline;
