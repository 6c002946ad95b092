package io.sparktensor.internal.vector;

import io.sparktensor.tensor.TensorException;
import java.util.function.LongFunction;

/** The most values and bytes that a column may hold, and the error for a count beyond that. */
public record Limit(long values, long bytes, LongFunction<TensorException> refusal) {}
