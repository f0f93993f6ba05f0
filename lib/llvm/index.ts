/**
 * LLVM IR: its reader, printer, verifier, builder, analyses and passes.
 * @module rewind-ir/llvm
 */

export { attributeOf, type LlvmAttributes } from './ir/attributes.js';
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
export { print, printerFor } from './syntax/print.js';
export { verify } from './verify/verify.js';
export { asProgram } from './program.js';
export { foldConstants } from './builder/fold.js';
export { LlvmBuilder, type AccessOptions, type CallOptions, type InstructionOptions } from './builder/llvm-builder.js';
export type { GlobalOptions, ModuleBuilder } from './builder/module-builder.js';
export { journalCodec } from './journal-codec.js';
export { codeSize } from './analysis/code-size.js';
export { earlyCse } from './passes/early-cse.js';
export { globaldce } from './passes/globaldce.js';
export { inline, type InlineOptions } from './passes/inline.js';
export { instsimplify } from './passes/instsimplify.js';
export { mem2reg } from './passes/mem2reg.js';
export { simplifycfg } from './passes/simplifycfg.js';
export { inlineCall } from './inlining/inline-call.js';
export { whyNotInlinable } from './inlining/legality.js';
export { extract } from './extract.js';
export { reconcile } from './reconcile/reconcile.js';
export type { ReconcileSource } from '../ir/reconcile/source.js';
export { indvars } from './passes/indvars.js';
export { loopDeletion } from './passes/loop-deletion.js';
export { loopSimplify } from './passes/loop-simplify.js';
export type { Algebra } from './scev/algebra.js';
export { scalarEvolutionAnnotator } from './scev/annotator.js';
export { expand, type ExpandOptions, type Expansion } from './scev/expander.js';
export type { Expression, ExpressionKind } from './scev/expression.js';
export { ScalarEvolution } from './scev/scalar-evolution.js';
export { eraseUnreachableBlocks } from './cfg/dead-ends.js';
export { replaceTerminator } from './cfg/edges.js';
export { promises } from './promises/promises.js';
export { DataLayout, type TypeLayout, type Offset } from './analysis/data-layout.js';
export {
  addressOf,
  alwaysContinues,
  isSpeculatable,
  mayOverlap,
  mayReadMemory,
  mayWriteMemory,
  type Address,
} from './analysis/effects.js';
export { splitEdge } from './cfg/split-edge.js';
export { SsaUpdater } from './cfg/ssa-updater.js';
export type { NewParameter, NewResult, SignatureChange } from './signature/change.js';
export { changeSignature } from './signature/change-signature.js';
export { whySignatureIsFixed } from './signature/legality.js';
