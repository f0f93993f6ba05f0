/* Weighs a linked version of the program, and refuses it if it has changed what must stay. */
import { readCompiled, type CompiledObject } from '../../external/machine-code/compiled.js';
import { symbolOf } from '../../external/machine-code/meter.js';
import { OUTLINED } from '../../external/machine-code/sizes.js';
import { definitionsIn } from '../../external/machine-code/target.js';
import { groupBy } from '../../ir/group-by.js';
import type { Operation } from '../../ir/operation.js';
import { nonDebugUses } from '../../llvm/debug-info.js';
import { callsMadeBy, isCallee, type Call } from '../../llvm/ir/call.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { deepestStackOf, placementsIn, ramOf, recursiveIn, storedBytesOf, type IndirectCalls } from './footprint.js';
import type { Draft } from './linker.js';

/** In bytes. */
export interface Footprint {
  readonly stored: number;
  readonly ram: number;
  readonly stack: number;
}

export class Judge {
  /** The functions that must stay as they are, each with the reason. */
  readonly spared = new Map<Operation, string>();
  readonly before: Footprint;
  private readonly placements: ReadonlyMap<string, string>;
  private readonly original: CompiledObject;
  private readonly recursive: ReadonlySet<string>;
  private sparedCode = new Map<string, Buffer>();

  constructor(
    private readonly module: Operation,
    /** The file that the user's own command has written. */
    plain: Buffer,
    original: Draft,
    private readonly keepsStack: boolean,
  ) {
    this.placements = placementsIn(original.program);
    this.original = readCompiled(original.object!);
    this.recursive = recursiveIn(this.original);
    this.before = this.footprintOf(plain, this.original);
    const functions = definitionsIn(module);
    const sections = groupBy(functions, (fn) => this.placements.get(symbolOf(fn)));
    const [usual] =
      [...sections]
        .filter(([name]) => name !== undefined)
        .sort(([, left], [, right]) => right.length - left.length)[0] ?? [];
    for (const fn of functions) {
      const marks = ['hot', 'optnone'].filter((mark) => LlvmFunction.of(fn)!.hasAttribute(mark));
      if (marks.length > 0) this.spared.set(fn, `marked ${marks[0]}`);
      else if (![undefined, usual].includes(this.placements.get(symbolOf(fn))))
        this.spared.set(fn, 'which the linker places apart');
    }
  }

  /** Takes the spared functions' code from a link of the program as it came. */
  calibrate({ object }: Draft): void {
    const { functions } = readCompiled(object!);
    const names = [...this.spared.keys()].map(symbolOf).filter((name) => functions.has(name));
    this.sparedCode = new Map(names.map((name) => [name, functions.get(name)!.bytes]));
  }

  /** If the draft will not do, it says why. */
  weigh(draft: Draft): Footprint | string {
    const object = readCompiled(draft.object!);
    const footprint = this.footprintOf(draft.program, object);
    const hasDeepened = this.keepsStack && footprint.stack > this.before.stack;
    const fault = hasDeepened
      ? `the deepest stack grows to ${footprint.stack} bytes`
      : this.faultIn(draft.program, object);
    return fault ?? footprint;
  }

  private faultIn(program: Buffer, object: CompiledObject): string | undefined {
    const changed = [...this.sparedCode].find(([name, bytes]) => !object.functions.get(name)?.bytes.equals(bytes));
    if (changed !== undefined) return `the code of ${changed[0]} changes`;
    // A shared library, or WebAssembly that may import, links without it and fails later.
    const needed = object.needs.find((name) => !this.original.needs.includes(name));
    if (needed !== undefined) return `it comes to need ${needed}`;
    // A function may be the very routine that the code generator now calls in place of its code.
    const looping = [...recursiveIn(object)].find((name) => !this.recursive.has(name) && this.isOwnFunction(name));
    if (looping !== undefined) return `${looping} comes to call itself`;
    const moved = [...placementsIn(program)].find(
      ([name, section]) => this.isPlaced(name) && this.placements.get(name) !== section,
    );
    return moved && `${moved[0]} moves to another section`;
  }

  private isOwnFunction(name: string): boolean {
    return this.original.functions.has(name) && !name.startsWith(OUTLINED);
  }

  private isPlaced(name: string): boolean {
    return this.placements.has(name) && !name.startsWith(OUTLINED);
  }

  private footprintOf(program: Buffer, object: CompiledObject): Footprint {
    return { stored: storedBytesOf(program), ram: ramOf(program), stack: deepestStackOf(object, this.indirectCalls()) };
  }

  private indirectCalls(): IndirectCalls {
    const functions = definitionsIn(this.module);
    const isIndirect = ({ calledFunction, assembly }: Call): boolean =>
      calledFunction === undefined && assembly === undefined;
    return {
      callers: new Set(functions.filter((fn) => callsMadeBy(fn).some(isIndirect)).map(symbolOf)),
      targets: functions.filter((fn) => !nonDebugUses(fn.result).every(isCallee)).map(symbolOf),
    };
  }
}
