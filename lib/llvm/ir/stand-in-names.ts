/*
 * A global without a name is known by its place, which it loses when a part of its module is taken out for a tool. So it
 * travels under a name that leads back to it.
 */
import type { Operation } from '../../ir/operation.js';
import { findGlobal, membersOf } from './globals.js';

const PREFIX = '__rewind_unnamed.';

class Register {
  readonly names = new WeakMap<Operation, string>();
  readonly globals = new Map<string, WeakRef<Operation>>();

  /** Enters those that are new, in order, so that two readings of one text agree on the names. */
  update(module: Operation): void {
    for (const op of unnamedGlobalsOf(module)) {
      if (this.names.has(op)) continue;
      const name = PREFIX + this.globals.size;
      this.names.set(op, name);
      this.globals.set(name, new WeakRef(op));
    }
  }
}

const createRegisters = (): WeakMap<Operation, Register> => new WeakMap();

function registerOf(module: Operation): Register {
  const registers = module.context.store(createRegisters);
  if (!registers.has(module)) registers.set(module, new Register());
  return registers.get(module)!;
}

export function unnamedGlobalsOf(module: Operation): Operation[] {
  return membersOf(module).filter((op) => op.soleResult !== null && op.soleResult.name === undefined);
}

/** The name of a global that is in a module or, if it has none, the one that stands in for it. */
export function travellingName(global: Operation): string {
  if (global.result.name !== undefined) return global.result.name;
  const register = registerOf(global.parent!);
  if (!register.names.has(global)) register.update(global.parent!);
  return register.names.get(global)!;
}

export function isStandInName(name: string | undefined): name is string {
  return name?.startsWith(PREFIX) ?? false;
}

/** The global of a module that has this name, or that this name stands in for. */
export function findTraveller(module: Operation, name: string): Operation | undefined {
  const named = findGlobal(module, name);
  if (named !== undefined || !isStandInName(name)) return named;
  const register = registerOf(module);
  if (!register.globals.has(name)) register.update(module);
  const global = register.globals.get(name)?.deref();
  return global?.parent === module ? global : undefined;
}
