/**
 * MLIR in its generic form: its reader, printer, verifier and passes, and dialects of your own.
 * @module rewind-ir/mlir
 */

export { declareOperations, mlir, mlirType, type OperationTable } from './dialect.js';
export { parse } from './parse.js';
export { print } from './print.js';
export { asProgram } from './program.js';
export { verify } from './verify.js';
export { journalCodec } from './journal-codec.js';
export { earlyCse } from '../ir/passes/cse.js';
export { dce } from '../ir/passes/dce.js';
export { defineDialect, type DefinedDialect, type DialectBuilder } from './defined/define-dialect.js';
export type { Evaluation } from './defined/interpret.js';
export { foldConstant, inlineCall } from './defined/passes.js';
export { listOf, oneOf, operation, valueType } from './defined/table.js';
export type {
  AnyValues,
  Destination,
  Effects,
  ListOf,
  OneOf,
  OperationRule,
  Parts,
  Table,
  ValueOf,
  ValueType,
  View,
} from './defined/table.js';
export { extract } from './extract.js';
export { reconcile, type ReconcileOptions } from './reconcile/reconcile.js';
export type { ReconcileSource } from '../ir/reconcile/source.js';
