/**
 * Runs fill, reshape and SavedModels on TensorFlow's Java runtime. This is the only package that
 * imports {@code org.tensorflow}, and none of it is loaded unless a device asks for it.
 *
 * <p>It uses the runtime's C API, because the typed API has classes for only ten dtypes and takes
 * its settings as generated protobuf messages, which the bundle's relocated protobuf cannot build.
 */
package io.sparktensor.internal.device.tensorflow;
