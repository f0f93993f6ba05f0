/* The one table of the languages that ship. A row knows its files without the dialect's code, which is loaded on demand. */
import type { Context } from '../core/stream/context.js';
import type { machineCode } from '../external/machine-code/cost.js';
import type { Bridge } from '../external/passes/bridge.js';
import type { IrLanguage } from '../ir/language/ir-language.js';
import type { Tuner } from '../tune/tuner.js';
import type { FuzzKit } from './fuzz-kits.js';

/** Takes what a plugin exports for a language, and declares it in a context. It throws if that is malformed. */
export type Declare = (context: Context, exported: never) => void;

export interface ShippedLanguage {
  /** As `--dialect` takes it. It is also the name of the step that runs the language's own tool. */
  readonly id: string;
  /** These three are as in a `Language`. */
  readonly name: string;
  readonly extensions: readonly string[];
  recognizes(start: string): boolean;
  load(): Promise<IrLanguage>;
  loadFuzzKit(): Promise<FuzzKit>;
  /** How it meets outside tools. */
  loadBridge(): Promise<Bridge>;
  /** What `--cost machine-code` decides by, if the language can be compiled. */
  loadMachineCode?(): Promise<typeof machineCode>;
  /** What `tune` needs. */
  loadTuner?(): Promise<typeof Tuner>;
  /** What a plugin may export for this language, by the name of the export. */
  readonly pluginExports?: Readonly<Record<string, () => Promise<Declare>>>;
}

const LLVM_START =
  /^(;|\/\*|[@$^]|(define|declare|target|source_filename|attributes|module\s+asm)\b|%("[^"]*"|\S+)\s*=\s*type\b|![^=]*=\s*(distinct|!\{|!DI))/;
const MLIR_START = /^(\/\/|["%#!]|\{-#|module\b|\w+\.\w)/;

/** They are asked in this order. The first also takes a file that none recognizes. */
export const SHIPPED: readonly ShippedLanguage[] = [
  {
    id: 'llvm',
    name: 'LLVM IR',
    extensions: ['.ll'],
    recognizes: (start) => LLVM_START.test(start),
    load: async () => (await import('../llvm/program.js')).language,
    loadFuzzKit: async () => (await import('./fuzz-kits.js')).llvmKit,
    loadBridge: async () => (await import('../external/passes/llvm-pass.js')).llvmBridge,
    loadMachineCode: async () => (await import('../external/machine-code/cost.js')).machineCode,
    loadTuner: async () => (await import('../tune/tuner.js')).Tuner,
  },
  {
    id: 'mlir',
    name: 'MLIR',
    extensions: ['.mlir'],
    recognizes: (start) => MLIR_START.test(start),
    load: async () => (await import('../mlir/program.js')).language,
    loadFuzzKit: async () => (await import('./fuzz-kits.js')).mlirKit,
    loadBridge: async () => (await import('../external/passes/mlir-pass.js')).mlirBridge,
    pluginExports: { operations: async () => (await import('../mlir/index.js')).declareOperations },
  },
];
