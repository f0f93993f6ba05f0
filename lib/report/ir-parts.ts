/* The parts of a module of our own IR. Its changes say where they are, so only what they touch is printed again. */
import type { Change } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import { forEachTouched } from '../ir/analysis/touched.js';
import { isIrChange } from '../ir/changes/events.js';
import { describeChange } from '../ir/diff/describe.js';
import { SteadyPrinter } from '../ir/diff/steady-printer.js';
import type { Operation } from '../ir/operation.js';
import type { Program } from '../pipeline/program.js';
import type { Parts } from './parts.js';

/** A part is a function at any depth, or another member of the module. If the module is the one unit, it is the one part. */
export function irParts(program: Program<Operation, Operation>): Parts {
  const { root } = program;
  const texts = program.context.store(createTexts);
  const isOnePart = [...program.units()].includes(root);
  return {
    touchedBy: (changes) => (isOnePart ? [root] : touchedParts(changes, root)),
    print: (part: Operation) => (part === root || root.contains(part) ? texts.of(part) : ''),
    nameOf: (part: Operation) =>
      part.traits.function || part.results.length === 1 ? (program.nameOf?.(part) ?? part.name) : part.name,
    describe: (change) => describeChange(change, (node) => texts.printer.numberOf(node)),
    fallsBackOnRoot: false,
  };
}

function touchedParts(changes: readonly Change[], module: Operation): Set<Operation> {
  const parts = new Set<Operation>();
  const add = (start: Operation | null): void => {
    let part: Operation | undefined;
    for (let op = start; op !== null && op !== module; op = op.parent) {
      const isLoneMember = part === undefined && op.parent === module;
      if (op.traits.function || isLoneMember) part = op;
    }
    if (part !== undefined) parts.add(part);
  };
  for (const change of changes) {
    forEachPlace(change, add);
    const leftModule = isIrChange(change) && change.target === 'operation' && change.from?.parent.parent === module;
    if (leftModule) parts.add(change.node);
  }
  return parts;
}

/** Tells `visit` of operations whose text a change alters. What has been removed has no parent, so its old holder is told. */
function forEachPlace(change: Change, visit: (op: Operation | null) => void): void {
  forEachTouched(change, visit);
  if (!isIrChange(change) || change.target === 'uses') return;
  if (change.target === 'operation' || change.target === 'block' || change.target === 'argument') {
    visit(change.from?.parent.parent ?? null);
    visit(change.to?.parent.parent ?? null);
  } else if (change.node.kind === 'block') {
    visit(change.node.parent);
  } else if (change.node.kind === 'argument') {
    visit(change.node.block?.parent ?? null);
  }
}

const createTexts = (context: Context): Texts => new Texts(context);

/** Remembers the text of each part until a change touches it. */
class Texts {
  readonly printer = new SteadyPrinter();
  private known = new WeakMap<Operation, string>();
  private readonly forget = (start: Operation | null): void => {
    for (let op = start; op !== null; op = op.parent) this.known.delete(op);
  };

  constructor(context: Context) {
    context.watch((change) => {
      // The name of a global is in the text of all that use it.
      if (renamesGlobal(change)) this.known = new WeakMap();
      else forEachPlace(change, this.forget);
    });
  }

  of(part: Operation): string {
    const text = this.known.get(part) ?? this.printer.print(part);
    this.known.set(part, text);
    return text;
  }
}

function renamesGlobal(change: Change): boolean {
  if (!isIrChange(change) || change.target !== 'name') return false;
  return change.node.kind === 'result' && change.node.definition?.block?.holdsGlobals === true;
}
