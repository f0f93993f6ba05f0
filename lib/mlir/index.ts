export { declareOperations, mlir, mlirType, type OperationTable } from './dialect.js';
export { parse } from './parse.js';
export { print } from './print.js';
export { asProgram } from './program.js';
export { verify } from './verify.js';
export { journalCodec } from './journal-codec.js';
export { earlyCse } from '../transforms/cse.js';
export { extract } from './extract.js';
