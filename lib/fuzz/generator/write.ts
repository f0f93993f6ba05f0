/* Turns a recipe into text. Whatever the recipe, the text is valid, and its functions end. */
import { FunctionText } from './function-text.js';
import {
  isByValue,
  type Arm,
  type Body,
  type Branch,
  type FunctionRecipe,
  type HelperCall,
  type Loop,
  type ModuleRecipe,
  type Statement,
} from './recipes.js';
import { bitsOf, isScalarInteger } from './types.js';

const TARGET = [
  'target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"',
  'target triple = "x86_64-unknown-linux-gnu"',
];

/** What a call must know of a function that has been written. */
interface Callee {
  readonly name: string;
  readonly returnType: string;
  readonly convention: string;
  readonly parameters: readonly { readonly name: string; readonly type: string; readonly byValue: string }[];
  readonly effects: FunctionText['effects'];
}

/** An edge into a block, and what it brings to each phi there. */
interface Edge {
  readonly from: string;
  readonly values: readonly string[];
}

export function writeModule({ helpers, main, namesTarget }: ModuleRecipe): string {
  const needs = new Set<string>();
  const callees = new Map<number, Callee>();
  const functions = [...helpers, main].map((recipe, index) => {
    const isMain = recipe === main;
    return new FunctionWriter(recipe, new FunctionText(needs, isMain), callees).write(
      isMain ? '@f' : `@helper${index}`,
    );
  });
  // Types sort before variables, and those before declarations.
  const head = [...(namesTarget ? TARGET : []), ...[...needs].sort()];
  return [...(head.length > 0 ? [`${head.join('\n')}\n`] : []), ...functions].join('\n');
}

const spaced = (words: readonly string[] = []): string => words.map((word) => (word ? `${word} ` : '')).join('');

class FunctionWriter {
  /** Leaves the innermost loop where a condition holds. */
  private breakOut: ((condition: string) => void) | undefined;

  constructor(
    private readonly recipe: FunctionRecipe,
    private readonly text: FunctionText,
    private readonly callees: Map<number, Callee>,
  ) {}

  write(name: string): string {
    const { recipe, text } = this;
    const { attributes, result } = recipe;
    for (const spare of recipe.spares) text.use(spare);
    const returned = this.body(recipe, () => result && `${result.type} ${text.use(result)}`);
    text.line(`ret ${returned ?? 'void'}`);

    const parameters = [...text.parameters].sort(([a], [b]) => (a < b ? -1 : 1));
    // Callers of `@f` may leave out what follows its integers.
    if (name === '@f') parameters.sort(([, a], [, b]) => Number(isScalarInteger(b)) - Number(isScalarInteger(a)));
    const promisesEffects = recipe.declaresEffects && !text.effects.has('outside');
    const isReadOnly = promisesEffects && !text.effects.has('write');
    const list = parameters.map(
      ([each, type]) => `${type} ${spaced(attributes[each])}${type === 'ptr' && isReadOnly ? 'readonly ' : ''}${each}`,
    );
    const callee: Callee = {
      name,
      returnType: result?.type ?? 'void',
      convention: recipe.isFast ? 'fastcc ' : '',
      parameters: parameters.map(([each, type]) => ({
        name: each,
        type,
        byValue: spaced(attributes[each]?.filter(isByValue)),
      })),
      effects: recipe.linkage === 'weak' ? new Set(['outside']) : text.effects,
    };
    this.callees.set(recipe.id, callee);
    const head = `define ${spaced([recipe.linkage])}${callee.convention}${spaced(result && attributes.result)}${callee.returnType}`;
    const promises = promisesEffects ? `nounwind willreturn memory(${memoryOf(text.effects)}) ` : '';
    const lines = [...text.conversions, ...text.lines];
    return `${head} ${name}(${list.join(', ')}) ${promises}{\nentry:\n${lines.join('\n')}\n}\n`;
  }

  /** `finish` uses what leaves the body, before the rest is observed. */
  private body<Result>({ body, showsAll, showsUsed = false }: Body, finish: () => Result): Result {
    const from = this.text.scope.length;
    for (const each of body) this.statement(each);
    const result = finish();
    if (showsAll) this.text.show(from, showsUsed);
    return result;
  }

  private statement(statement: Statement): void {
    const { text } = this;
    switch (statement.kind) {
      case 'instruction': {
        const { template, flags, operands, metadata, needs = [], effect } = statement;
        const filled = template.replace(/\$(f|\d)/g, (_, key) =>
          key === 'f' ? spaced(flags) : text.use(operands[key]),
        );
        for (const line of needs) text.needs.add(line);
        if (effect) text.effects.add(effect);
        return text.define(statement, [filled, ...metadata].join(', '));
      }
      case 'alias':
        return text.bind(statement, text.use(statement.operand), { isUsed: !('value' in statement.operand) });
      case 'call':
        return this.call(statement);
      case 'branch':
        return this.branch(statement);
      case 'loop':
        return this.loop(statement);
      case 'break':
        this.breakOut?.(text.use(statement.condition));
    }
  }

  private call(call: HelperCall): void {
    const { text } = this;
    const callee = this.callees.get(call.callee);
    if (callee === undefined) return;
    const type = callee.returnType;
    const list = callee.parameters.map(
      (each) => `${each.type} ${each.byValue}${text.use(call.arguments[each.name], each.type)}`,
    );
    for (const effect of callee.effects) text.effects.add(effect);
    if (callee.parameters.some((each) => each.byValue)) text.effects.add('read');
    let target = callee.name;
    if (call.isIndirect) {
      text.needs.add(`${target}.address = internal global ptr ${target}, align 8`);
      text.effects.add('read').add('global');
      target = text.emit(`load ptr, ptr ${target}.address, align 8`);
    }
    const marker = call.isTail && callee.parameters.every((each) => each.type !== 'ptr') ? 'tail ' : '';
    const promises = type === call.type ? spaced(call.flags) : '';
    const instruction = `${marker}call ${callee.convention}${promises}${type} ${target}(${list.join(', ')})`;
    text.define({ id: call.id, type }, instruction);
  }

  private branch({ selector, arms, phis }: Branch): void {
    const { text } = this;
    const isSwitch = selector.type !== 'i1';
    const count = isSwitch ? Math.max(arms.length, 1) : 2;
    const join = text.fresh('join');
    const labels = Array.from({ length: count }, (_, index) => (hasBlock(arms[index]) ? text.fresh('arm') : join));
    const valuesOf = (arm: Arm | undefined): string[] => phis.map(({ id, type }) => text.use(arm?.results[id], type));
    const cases = arms.flatMap((arm, index) =>
      isSwitch && index > 0 ? arm.cases.map((value) => [value, labels[index]]) : [],
    );
    const targets = isSwitch ? [labels[0], ...cases.map(([, label]) => label)] : labels;
    // All edges from one block must bring the same values.
    const edges: Edge[] = targets
      .filter((label) => label === join)
      .map(() => ({ from: text.block, values: valuesOf(arms[labels.indexOf(join)]) }));
    const { type } = selector;
    const list = cases.map(([value, label]) => `${type} ${value}, label %${label}`).join(' ');
    if (isSwitch) text.line(`switch ${type} ${text.use(selector)}, label %${labels[0]} [ ${list} ]`);
    else text.line(`br i1 ${text.use(selector)}, label %${labels[0]}, label %${labels[1]}`);

    const outer = text.scope;
    for (const [index, label] of labels.entries()) {
      if (label === join) continue;
      const arm = arms[index];
      text.scope = [...outer];
      text.start(label);
      const { values, guard } = this.body(arm, () => ({
        values: valuesOf(arm),
        guard: arm.guard && text.use(arm.guard),
      }));
      const next = labels[index + 1] ?? join;
      // The join needs a predecessor, and a last arm has nothing to go on into.
      const isLast = index === labels.length - 1;
      const mustJoin = (isLast && edges.length === 0 && !guard) || (arm.exit === 'next' && next === join);
      const exit = mustJoin ? 'join' : arm.exit;
      if (exit === 'join' || guard) edges.push({ from: text.block, values });
      this.leave(exit, guard, next, join);
    }
    text.scope = outer;
    text.start(join);
    phis.forEach((phi, index) => text.define(phi, phiOf(phi.type, edges, index)));
  }

  private leave(exit: Arm['exit'], guard: string | undefined, next: string, join: string): void {
    const { text } = this;
    if (exit === 'join') return text.line(`br label %${join}`);
    if (exit === 'next')
      return text.line(guard ? `br i1 ${guard}, label %${next}, label %${join}` : `br label %${next}`);
    if (guard) {
      const end = text.fresh('end');
      text.line(`br i1 ${guard}, label %${end}, label %${join}`);
      text.start(end);
    }
    if (exit === 'unreachable') return text.line(exit);
    const type = this.recipe.result?.type;
    const last = text.scope.findLast((each) => each.type === type);
    text.line(type === undefined ? 'ret void' : `ret ${type} ${last?.text ?? text.use(undefined, type)}`);
  }

  private loop(loop: Loop): void {
    const { text, breakOut: outerBreak } = this;
    const { type, carried, testsFirst } = loop;
    const { first, limit, stride, predicate, flags } = this.counting(loop);
    const [header, done, counter, next] = ['loop', 'done', '%i', '%next'].map((stem) => text.fresh(stem));
    const names = carried.map(() => text.fresh('%sum'));
    const entry: Edge = {
      from: text.block,
      values: [first, ...carried.map((each) => text.use(each.start, each.type))],
    };
    const exits: Edge[] = [];
    const stayIf = (
      condition: string,
      values: readonly string[],
      target: string,
      { isInverted = false } = {},
    ): void => {
      exits.push({ from: text.block, values });
      const [whenTrue, whenFalse] = isInverted ? [done, target] : [target, done];
      text.line(`br i1 ${condition}, label %${whenTrue}, label %${whenFalse}`);
      if (target !== header) text.start(target);
    };
    const test = (value: string): string => text.emit(`icmp ${predicate} ${type} ${value}, ${limit}`);

    if (loop.guard) stayIf(text.use(loop.guard), entry.values.slice(1), header);
    else text.line(`br label %${header}`);
    const headerLine = text.start(header);
    const outer = text.scope;
    text.scope = [...outer];
    text.bind(loop, counter, { isUsed: true });
    carried.forEach((each, index) => text.bind(each, names[index], { isUsed: true }));
    if (testsFirst) stayIf(test(counter), names, text.fresh('body'));
    this.breakOut = (condition) => stayIf(condition, names, text.fresh('body'), { isInverted: true });
    const again = this.body(loop, () => carried.map((each) => text.use(each.next, each.type)));
    this.breakOut = outerBreak;
    text.line(`${next} = add ${spaced(flags)}${type} ${counter}, ${stride}`);
    const edges = [entry, { from: text.block, values: [next, ...again] }];
    if (testsFirst) text.line(`br label %${header}`);
    else stayIf(test(next), again, header);
    for (const [index, each] of [loop, ...carried].entries())
      text.lines[headerLine] += `\n  ${[counter, ...names][index]} = ${phiOf(each.type, edges, index)}`;

    text.scope = outer;
    text.start(done);
    if (!loop.guard) text.bind(loop, counter, { isUsed: true });
    for (const [index, each] of carried.entries())
      text.bind(each, loop.isClosed || loop.guard ? text.emit(phiOf(each.type, exits, index)) : names[index]);
  }

  /** How a loop counts. The distance between its ends is below 8, and it cannot go past the last unnoticed. */
  private counting(loop: Loop): { first: string; limit: string; stride: number; predicate: string; flags: string[] } {
    const { text } = this;
    const { type, bound, testsFirst } = loop;
    // Tested last, a count that starts at its bound would go past it.
    const predicate = loop.predicate === 'ne' && !testsFirst ? 'ult' : loop.predicate;
    const isDown = predicate === 'sgt' || predicate === 'sge';
    const mayWrap = predicate === 'ne';
    const from = mayWrap || (predicate[0] === 's' && Math.abs(loop.from) < 8) ? loop.from : 0;
    let end: string;
    if ('constant' in bound)
      end = String(BigInt.asIntN(bitsOf(type), BigInt.asUintN(3, BigInt(bound.constant)) + BigInt(from)));
    else {
      end = text.emit(`and ${type} ${text.use(bound)}, 7`);
      if (from !== 0) end = text.emit(`add ${type} ${end}, ${from}`);
    }
    const stride = mayWrap ? 1 : loop.stride;
    const flags = loop.flags.filter((flag) => (flag === 'nuw' ? !isDown && from >= 0 : from < 8));
    if (isDown) return { first: end, limit: String(from), stride: -stride, predicate, flags };
    return { first: String(from), limit: end, stride, predicate, flags };
  }
}

function hasBlock(arm: Arm | undefined): boolean {
  return arm !== undefined && (arm.body.length > 0 || arm.keepsBlock || arm.exit !== 'join');
}

function phiOf(type: string, edges: readonly Edge[], index: number): string {
  return `phi ${type} ${edges.map(({ from, values }) => `[ ${values[index]}, %${from} ]`).join(', ')}`;
}

/** What goes into a `memory` attribute for a function with these effects. */
function memoryOf(effects: FunctionText['effects']): string {
  if (!effects.has('read') && !effects.has('write')) return 'none';
  const access = effects.has('write') ? 'readwrite' : 'read';
  return effects.has('global') ? access : `argmem: ${access}`;
}
