package io.sparktensor.internal.infer;

import io.sparktensor.internal.options.LeafOptions;
import io.sparktensor.internal.vector.Type;
import java.util.Map;

/**
 * The columns of some files.
 *
 * @param columns with the corrupt record column last, if the mode has one
 * @param options by key, how a leaf is laid out, where all the files that have it agree
 */
public record InferredSchema(Type columns, Map<String, LeafOptions> options) {}
