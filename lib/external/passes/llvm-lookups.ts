/*
 * A pass may look up a global that its function does not lead to, as when it turns `printf` into `puts`. If it finds
 * none, it declares one. So its output tells what it looked for, and the module's own global of that name is shown from
 * then on, unless that is just what the pass would declare.
 */
import type { Operation } from '../../ir/operation.js';
import { functionAttributesOf } from '../../llvm/ir/function-attributes.js';
import { linkageOf, LlvmFunction } from '../../llvm/ir/globals.js';
import { findTraveller, travellingName } from '../../llvm/ir/stand-in-names.js';

/** For each name that was looked up, the head of what the pass declared; undefined if it found the module's own. */
type Declared = Map<string, string | undefined>;

/** What one pass has been seen to look up, for each function. */
export class Lookups {
  private readonly byFunction = new Map<string, Declared>();

  /** The globals to show with a function, beyond those that it leads to. */
  extrasFor(fn: Operation): Operation[] {
    return [...(this.byFunction.get(travellingName(fn)) ?? [])].flatMap(([name, declared]) => {
      const own = findTraveller(fn.parent!, name);
      return own === undefined || headOf(own) === declared ? [] : own;
    });
  }

  /**
   * Notes the globals of the output that a function has come to name, and says whether its extras are as they were. If not,
   * the tool has to be asked again.
   */
  confirm(fn: Operation, newlyNamed: readonly Operation[], wasShown: (global: Operation) => boolean): boolean {
    if (newlyNamed.length === 0) return true;
    const extras = new Set(this.extrasFor(fn).map(travellingName));
    const declared: Declared = this.byFunction.get(travellingName(fn)) ?? new Map();
    this.byFunction.set(travellingName(fn), declared);
    for (const global of newlyNamed) {
      const name = travellingName(global);
      if (!extras.has(name)) declared.set(name, wasShown(global) ? undefined : headOf(global));
    }
    return this.extrasFor(fn).length === extras.size;
  }
}

/** What a pass can tell of a global that it has looked up. */
export function headOf(global: Operation): string {
  const fn = LlvmFunction.of(global);
  const parameters = fn?.type.parameters.map((_, index) => fn.parameterAttributes(index)) ?? [];
  const type = fn?.type ?? global.attribute('valueType');
  const words = ['callingConvention', 'returnAttributes'].map((name) => global.attribute(name));
  return [linkageOf(global), type, ...words, ...parameters, ...functionAttributesOf(global)].join();
}
