/**
 * The SQL functions. Each is one {@link io.sparktensor.internal.sql.SqlFunction} in the {@link
 * io.sparktensor.internal.sql.FunctionTable}; a call of it is planned into a {@link
 * io.sparktensor.internal.sql.Kernel}, which one Catalyst expression runs for each row.
 */
package io.sparktensor.internal.sql;
