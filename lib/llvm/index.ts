export { Call } from './ir/call.js';
export { Constants, LlvmConstant, type ConstantForm } from './ir/constants.js';
export { llvm } from './ir/dialect.js';
export { findGlobal, GlobalVariable, LlvmFunction, type Linkage } from './ir/globals.js';
export {
  Alloca,
  Comparison,
  ConditionalBranch,
  GetElementPtr,
  MemoryAccess,
  Phi,
  Select,
  Switch,
} from './ir/instructions.js';
export { MetadataNode } from './ir/metadata.js';
export { createModule } from './ir/module.js';
export type { BinaryOpcode, CastOpcode, Flag, FloatPredicate, IntegerPredicate, Ordering } from './ir/opcodes.js';
export { typeOf, Types } from './ir/types.js';
export type {
  ArrayType,
  FloatType,
  FunctionType,
  IntegerType,
  LlvmType,
  PointerType,
  SimpleType,
  StructType,
  VectorType,
} from './ir/types.js';
export { parse } from './syntax/parse.js';
export { print } from './syntax/print.js';
export { verify } from './verify/verify.js';
export { asProgram } from './program.js';
export { foldConstants } from './builder/fold.js';
export { LlvmBuilder, type AccessOptions, type CallOptions, type InstructionOptions } from './builder/llvm-builder.js';
export type { GlobalOptions, ModuleBuilder } from './builder/module-builder.js';
