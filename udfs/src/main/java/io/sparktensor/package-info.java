/** The entry points of the SQL functions: a session extension, and methods for DataFrames. */
package io.sparktensor;
