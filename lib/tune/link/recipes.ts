/* The changes to the whole program that `link` tries, each once. They are judged by the link alone. */
import { llvm } from '../../external/passes/llvm-pass.js';
import type { Tool } from '../../external/toolchain.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { DataLayout } from '../../llvm/analysis/data-layout.js';
import { attributeOf } from '../../llvm/ir/attributes.js';
import { GlobalVariable, hasLocalLinkage, membersOf } from '../../llvm/ir/globals.js';
import type { PassTools } from '../../pipeline/pass.js';
import type { TuneMove } from '../moves/all-moves.js';
import { minsize } from '../moves/hints.js';
import type { Tuner } from '../tuner.js';

/** LLVM's pipelines, by the name that reports give them, with their options. */
const LLVM_RECIPES: Readonly<Record<string, readonly [passes: string, ...args: string[]]>> = {
  Oz: ['default<Oz>'],
  mergefunc: ['mergefunc,globaldce'],
  iroutliner: ['iroutliner'],
};

export function recipesFor({ program }: Tuner, opt: Tool): TuneMove[] {
  const onRoot = (name: string, run: (module: Operation, tools: PassTools<Operation>) => void): IrPass => ({
    name,
    scope: 'root',
    run,
  });
  const passes: IrPass[] = [
    onRoot('minsize', (_, tools) => {
      for (const fn of program.units()) if (program.whySkipped!(fn) === undefined) minsize.run(fn, tools);
    }),
    ...Object.entries(LLVM_RECIPES).map(([name, [text, ...args]]) => ({
      ...llvm(text, { ...opt, args: [...opt.args, ...args] }),
      name,
    })),
    onRoot('variables-by-size', (module) => sortVariables(module, ({ size }) => size)),
    onRoot('variables-by-alignment', (module) => sortVariables(module, ({ align }) => -align)),
  ];
  return passes.map((pass) => ({ name: `whole:${pass.name}`, pipeline: pass }));
}

/**
 * It keeps meaning because no program can rely on the order of variables, unless it has given them a section. Small ones
 * that lie together are reached by short offsets, and those of one alignment need no padding between them.
 */
function sortVariables(module: Operation, keyOf: (layout: { size: number; align: number }) => number): void {
  const variables = membersOf(module).flatMap((op) => GlobalVariable.of(op) ?? []);
  const free = variables.filter(({ op }) => hasLocalLinkage(op) && op.attribute('section') === undefined);
  const keyed = free.map(({ op, valueType }) => {
    const { size, align } = DataLayout.of(module).layoutOf(valueType) ?? { size: 0, align: 1 };
    return { op, key: keyOf({ size, align: attributeOf(op, 'align') ?? align }) };
  });
  const sorted = keyed.toSorted((left, right) => left.key - right.key).map(({ op }) => op);
  if (sorted.every((op, index) => op === free[index].op)) return;
  for (const [index, op] of sorted.entries()) if (index > 0) op.moveAfter(sorted[index - 1]);
}
