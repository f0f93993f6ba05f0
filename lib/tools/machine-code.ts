import type { Operation } from '../ir/operation.js';
import { Meter } from './machine-code/meter.js';
import type { Size } from './machine-code/sizes.js';
import type { ToolOptions } from './toolchain.js';

/** The members of a `Program` that make it decide by machine code. Each gives bytes. */
export interface MachineCodeCost {
  /** One function, with its jump tables, constants and unwind data. */
  cost(fn: Operation): Promise<number>;
  /** Many functions, which are compiled together. */
  costs(functions: readonly Operation[]): Promise<number[]>;
  /** The code and data of the whole module. */
  rootCost(): Promise<number>;
}

/**
 * A cost in the bytes that `llc` emits for the module's triple and PIC level. Spread it over a program, as in
 * `{ ...asProgram(module), ...machineCode(module) }`. It remembers the states that it has measured. A function that
 * `llc` could compile, and after an edit cannot, costs `Infinity`. It throws a `MissingToolError` if there is no `llc`.
 */
export function machineCode(module: Operation, options: ToolOptions = {}): MachineCodeCost {
  if (module?.name !== 'module') throw new TypeError('machineCode() takes a module of LLVM IR');
  return costFrom(new Meter(module, options));
}

/** @internal */
export function costFrom(meter: Meter): MachineCodeCost {
  const costs = async (functions: readonly Operation[]): Promise<number[]> =>
    (await meter.sizesOf(functions)).map(bytesOf);
  return {
    cost: Object.assign(async (fn: Operation) => (await costs([fn]))[0], { unit: 'bytes' }),
    costs,
    rootCost: async () => bytesOf(await meter.sizeOfModule()),
  };
}

/** @internal */
export function bytesOf({ code, data }: Size): number {
  return code + data;
}
