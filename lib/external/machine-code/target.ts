/* What a module says of how it is to be compiled, where `llc` does not act on that by itself. */
import type { Operation } from '../../ir/operation.js';
import { DataLayout } from '../../llvm/analysis/data-layout.js';
import { attributeOf } from '../../llvm/ir/attributes.js';
import { formOf, integerOf } from '../../llvm/ir/constants.js';
import { stringAttributeOf } from '../../llvm/ir/function-attributes.js';
import { GlobalVariable, hasModuleFlag, LlvmFunction, membersOf } from '../../llvm/ir/globals.js';
import { featuresOf } from '../../llvm/ir/target.js';

const X86_ELF = /^(x86_64|amd64|i[3-6]86)-(?!.*(apple|darwin|windows|win32|mingw|cygwin|uefi))/;
const HOST_IS_X86_ELF = ['x64', 'ia32'].includes(process.arch) && !['darwin', 'win32'].includes(process.platform);
/** These flags of `llc` choose another target, or make one function's code depend on another's. */
const LINKING_FLAG = /^--?(mtriple|march|enable-machine-outliner|enable-ipra|enable-global-merge)/;
/** These back ends make code for one processor in each run, whatever the functions say. */
const ONE_PROCESSOR = /^(avr|msp430|bpf|nvptx|lanai|ve-|xcore)/;
const WEB_ASSEMBLY = /^wasm/;

function tripleOf(module: Operation): string {
  return attributeOf(module, 'triple') ?? '';
}

/**
 * Whether each function comes out the same, whichever others are compiled with it, and can be told apart in the object.
 * For most other targets, `llc` outlines the code that functions share and merges the variables that they use.
 */
export function compilesFunctionsApart(module: Operation, args: readonly string[]): boolean {
  const triple = tripleOf(module);
  return (triple === '' ? HOST_IS_X86_ELF : X86_ELF.test(triple)) && !args.some((flag) => LINKING_FLAG.test(flag));
}

/** The flags with which Clang would have run its code generator on these functions of a module. */
export function flagsFor(module: Operation, functions: readonly Operation[]): string[] {
  const triple = tripleOf(module);
  const flags = hasModuleFlag(module, 'PIC Level') ? ['-relocation-model=pic'] : [];
  const [processor] = functions.flatMap((fn) => stringAttributeOf(fn, 'target-cpu') ?? []);
  if (ONE_PROCESSOR.test(triple) && processor !== undefined) flags.push(`-mcpu=${processor}`);
  if (WEB_ASSEMBLY.test(triple) && functions.some((fn) => featuresOf(fn).includes('+exception-handling')))
    flags.push('-wasm-enable-eh', '-exception-model=wasm');
  return flags;
}

export function definitionsIn(module: Operation): Operation[] {
  return LlvmFunction.allIn(module).flatMap(({ op, entry }) => (entry === null ? [] : op));
}

/** The bytes of zeros that an object holds, and its linker leaves out. Only those of WebAssembly hold any. */
export function unstoredBytes(module: Operation): number {
  if (!WEB_ASSEMBLY.test(tripleOf(module))) return 0;
  const variables = membersOf(module).flatMap((op) => GlobalVariable.of(op) ?? []);
  const sizes = variables.filter(isZeroFilled).map(({ valueType }) => DataLayout.of(module).layoutOf(valueType)?.size);
  return sizes.reduce((sum: number, size = 0) => sum + size, 0);
}

function isZeroFilled({ op, initializer, isConstant }: GlobalVariable): boolean {
  if (initializer === undefined || isConstant || op.attribute('section') !== undefined) return false;
  return integerOf(initializer) === 0n || ['zeroinitializer', 'null', 'undef'].includes(formOf(initializer)!);
}
