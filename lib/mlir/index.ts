/**
 * MLIR in its generic form: its reader, printer, verifier and passes.
 * @module rewind-ir/mlir
 */

export { declareOperations, mlir, mlirType, type OperationTable } from './dialect.js';
export { parse } from './parse.js';
export { print } from './print.js';
export { asProgram } from './program.js';
export { verify } from './verify.js';
export { journalCodec } from './journal-codec.js';
export { earlyCse } from '../ir/passes/cse.js';
export { extract } from './extract.js';
export { reconcile, type ReconcileOptions } from './reconcile/reconcile.js';
export type { ReconcileSource } from '../ir/reconcile/source.js';
