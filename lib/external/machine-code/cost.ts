import type { Operation } from '../../ir/operation.js';
import { functionAround } from '../../ir/walk.js';
import { DataLayout } from '../../llvm/analysis/data-layout.js';
import { nonDebugUses } from '../../llvm/debug-info.js';
import { globalsUsedBy, GlobalVariable } from '../../llvm/ir/globals.js';
import { llvmVersionOf } from '../llvm-version.js';
import { ToolError } from '../run-tool.js';
import { findTool, findToolOfVersion, type ToolOptions } from '../toolchain.js';
import { Meter } from './meter.js';
import { bytesOf } from './sizes.js';

/** The members of a `Program` that make it decide by machine code. Each gives bytes. */
export interface MachineCodeCost {
  /** One function, with its jump tables, its unwind data, and its share of the private constants that it names. */
  cost(fn: Operation): Promise<number>;
  /** Many functions, which are compiled together where that changes nothing. */
  costs(functions: readonly Operation[]): Promise<number[]>;
  /** The code and the stored data of the whole module. */
  rootCost(): Promise<number>;
}

/**
 * A cost in the bytes that `llc` emits for the module's target. Spread it over a program, as in
 * `{ ...asProgram(module), ...machineCode(module) }`. It remembers the states that it has measured. A function that
 * `llc` could compile, and after an edit cannot, costs `Infinity`. It throws a `MissingToolError` if there is no `llc`.
 */
export function machineCode(module: Operation, options: ToolOptions = {}): MachineCodeCost {
  if (module?.name !== 'module') throw new TypeError('machineCode() takes a module of LLVM IR');
  const version = llvmVersionOf(module);
  const ownLlc = version === undefined ? undefined : findToolOfVersion('llc', version, options);
  const meter = new Meter(module, ownLlc ?? findTool('llc', options));
  const compiled = new WeakSet<Operation>();

  async function costs(functions: readonly Operation[]): Promise<number[]> {
    const sizes = await meter.sizesOf(functions);
    return functions.map((fn, index) => {
      const size = sizes[index];
      if (!(size instanceof ToolError)) {
        compiled.add(fn);
        return bytesOf(size) + shareOfConstants(fn);
      }
      if (compiled.has(fn)) return Infinity;
      throw new ToolError(`cannot measure @${fn.result.name ?? '<unnamed>'}: ${size.message}`);
    });
  }

  return {
    cost: Object.assign(async (fn: Operation) => (await costs([fn]))[0], { unit: 'bytes' }),
    costs,
    rootCost: async () => bytesOf(await meter.sizeOfModule()),
  };
}

/** A pass can move bytes out of a function, as into a table for a switch. Those count in equal shares against its users. */
function shareOfConstants(fn: Operation): number {
  let bytes = 0;
  for (const global of globalsUsedBy(fn)) {
    const variable = GlobalVariable.of(global);
    if (variable?.linkage !== 'private' || !variable.isConstant) continue;
    const sharers = new Set(nonDebugUses(variable.address).map(({ user }) => functionAround(user) ?? user));
    bytes += Math.ceil((DataLayout.of(global).layoutOf(variable.valueType)?.size ?? 0) / sharers.size);
  }
  return bytes;
}
