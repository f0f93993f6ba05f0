/* Idioms with control flow: branches, switches, loops and calls of the module's own functions. */
import { compute, condition, echo } from './arithmetic-idioms.js';
import type { Draft, Idiom } from './draft.js';
import { callOutside, load, store, valuePromises } from './memory-idioms.js';
import { operandFor, type Arm, type Definition, type Operand, type Statement } from './recipes.js';
import { isInteger, isScalarInteger } from './types.js';

const MAX_DEPTH = 2;

/** An arm that `fill` fills. It brings its last values to the phis. */
function arm(draft: Draft, phis: readonly Definition[], fill: () => unknown, rest: Partial<Arm> = {}): Arm {
  const { dice } = draft;
  return draft.nested(() => {
    const before = draft.scope.length;
    fill();
    const resultFor = ({ type }: Definition, index: number): Operand => {
      if (type === 'ptr') return draft.places.pointer();
      const isFresh = index === 0 && draft.scope.slice(before).some((each) => each.type === type);
      if (isFresh) return draft.latest(type);
      return dice.chance(0.4) ? draft.constant(type) : draft.variable(type);
    };
    const results = Object.fromEntries(phis.map((phi, index) => [phi.id, resultFor(phi, index)]));
    const exit =
      rest.exit ?? (dice.chance(0.85) ? 'join' : dice.pick(['next', 'next', 'return', 'return', 'unreachable']));
    const guard = exit === 'unreachable' || (exit !== 'join' && dice.chance(0.6)) ? condition(draft) : undefined;
    return { cases: [], keepsBlock: dice.chance(0.3), showsAll: dice.chance(0.5), results, exit, guard, ...rest };
  });
}

function finishBranch(draft: Draft, selector: Operand, arms: readonly Arm[], phis: readonly Definition[]): void {
  draft.statements.push({ kind: 'branch', selector, arms, phis });
  draft.scope.push(...phis);
  draft.size += arms.length + phis.length;
  for (const phi of phis) if (phi.type === 'ptr') draft.places.adopt(operandFor(phi));
}

function drawPhis(draft: Draft): Definition[] {
  const { dice } = draft;
  return dice.times(0, 2, () => draft.newValue(dice.chance(0.8) ? draft.type() : dice.word('i1 i1 ptr')));
}

function fillSome(draft: Draft, most: number): void {
  draft.dice.times(0, most, () => (draft.dice.chance(0.3) ? compute(draft) : draft.addIdiom()));
}

/** A branch that only picks values: two phis take the same two, in the same order or crossed. */
function crossing(draft: Draft): void {
  const type = draft.type();
  const selector = condition(draft);
  const phis = [draft.newValue(type), draft.newValue(type)];
  const pair = [draft.operand(type), draft.operand(type)];
  const shift = draft.dice.pick([0, 1, 1]);
  const arms = [0, 1].map((side) => {
    const results = { [phis[0].id]: pair[side], [phis[1].id]: pair[(side + shift) % 2] };
    return arm(draft, [], () => draft.dice.chance(0.3) && draft.addIdiom(), { exit: 'join', results });
  });
  finishBranch(draft, selector, arms, phis);
}

function branch(draft: Draft): void {
  if (draft.dice.chance(0.15)) return crossing(draft);
  const selector = condition(draft);
  const phis = drawPhis(draft);
  const arms = [2, 1].map((most) => arm(draft, phis, () => fillSome(draft, most)));
  finishBranch(draft, selector, draft.dice.chance(0.7) ? arms : arms.toReversed(), phis);
}

/** A branch whose arms do nearly the same, which invites hoisting and sinking. */
function twins(draft: Draft): void {
  const selector = condition(draft);
  const phis = [draft.newValue(draft.type())];
  const fill = (): unknown => (draft.dice.chance(0.4) ? compute(draft, phis[0].type) : draft.addIdiom());
  const first = arm(draft, phis, fill, { exit: 'join' });
  const copies = new Map<number, Operand>();
  const rename = (operand: Operand): Operand => {
    if ('value' in operand && copies.has(operand.value)) return copies.get(operand.value)!;
    return operand.type !== 'ptr' && draft.dice.chance(0.1) ? draft.operand(operand.type) : operand;
  };
  const copy = (statement: Statement): unknown =>
    statement.kind === 'instruction' && copies.set(statement.id, echo(draft, statement, rename));
  finishBranch(draft, selector, [first, arm(draft, phis, () => first.body.forEach(copy), { exit: 'join' })], phis);
}

/** Work that is safe only where it stands, which chance alone would seldom give. */
function guarded(draft: Draft): void {
  const { dice, places } = draft;
  const form = dice.word('division division null null index store check assume');
  const type = draft.type(isScalarInteger);
  const phis = [draft.newValue(type)];
  const guard = (selector: Operand, fill: () => unknown): void => {
    const arms = [fill, () => {}].map((each) => arm(draft, phis, each, { exit: 'join' }));
    finishBranch(draft, selector, arms, phis);
  };
  const subject = draft.variable(type);
  const divide = (): Operand => draft.binary(dice.word('udiv sdiv urem srem'), draft.operand(type), subject, []);
  if (form === 'division') return guard(draft.compare(dice.word('sgt ne'), subject, draft.number(type, 0)), divide);
  if (form === 'store') {
    const address = places.writable(type);
    return guard(condition(draft), () => store(draft, draft.operand(type), address));
  }
  if (form === 'check') {
    callOutside(draft);
    return void divide();
  }
  if (form === 'assume') {
    const assume = (): unknown => draft.callDeclared('void', 'llvm.assume', [condition(draft)], { effect: 'outside' });
    return guard(condition(draft), () => [assume(), compute(draft, type)]);
  }
  const pointer = draft.parameter('ptr');
  if (form === 'null') {
    const isSet = draft.compare('ne', pointer, { type: 'ptr', constant: 'null' });
    return guard(isSet, () => load(draft, type, { pointer, align: 1 }));
  }
  guard(draft.compare('ult', subject, draft.number(type, 4)), () => {
    const template = `getelementptr $f${type}, ptr $0, ${type} $1`;
    const element = draft.add('ptr', template, [pointer, subject], { flags: ['inbounds'] });
    load(draft, type, { pointer: element, align: 1 });
  });
}

function choice(draft: Draft): void {
  const { dice } = draft;
  const selector = draft.variable(draft.type(isScalarInteger));
  const phis = drawPhis(draft);
  const isTable = dice.chance(0.4);
  let value = dice.pick([0, 0, 1, -1, -2]) - 1;
  const nextCase = (): number => (value += dice.pick([1, 1, 1, 2]));
  const arms = dice.times(2, 5, () =>
    arm(draft, phis, () => isTable || fillSome(draft, 1), { cases: dice.times(1, 2, nextCase) }),
  );
  finishBranch(draft, selector, arms, phis);
}

function loop(draft: Draft): void {
  const { dice } = draft;
  const counter = draft.newValue(draft.type(isScalarInteger));
  const from = dice.pick([0, 0, 0, 0, 0, 1, -3, 124]);
  const bound = draft.operand(counter.type);
  const guard = dice.chance(0.25) ? condition(draft) : undefined;
  const sharedType = draft.type();
  const starts = dice.times(0, 2, () => ({ ...draft.newValue(sharedType), start: draft.operand(sharedType) }));
  const { body, carried } = draft.nested(() => {
    // Work that comes before the loop's own values are in reach is invariant.
    if (dice.chance(0.35)) draft.addIdiom();
    draft.scope.push(counter, ...starts);
    if (from === 0) draft.counters = [...draft.counters, operandFor(counter)];
    fillSome(draft, 2);
    if (dice.chance(0.25)) {
      const leaves = condition(draft);
      draft.statements.push({ kind: 'break', condition: leaves });
      fillSome(draft, 1);
    }
    const nextOf = ({ id, type }: Definition, index: number): Operand => {
      if (starts.length > 1 && dice.chance(0.35)) return { type, value: starts[1 - index].id };
      if (dice.chance(0.2)) return draft.variable(type);
      if (dice.chance(0.4)) return compute(draft, type, { type, value: id });
      return draft.binary(isInteger(type) ? 'add' : 'fadd', { type, value: id }, draft.operand(type));
    };
    return { carried: starts.map((each, index) => ({ ...each, next: nextOf(each, index) })) };
  });
  draft.statements.push({
    kind: 'loop',
    ...counter,
    predicate: dice.word('slt slt ult ne sle sgt sge'),
    from,
    stride: dice.pick([1, 1, 1, 2, 3]),
    flags: draft.flags('add'),
    bound,
    guard,
    testsFirst: dice.chance(0.55),
    isClosed: dice.chance(0.6),
    showsAll: dice.chance(0.5),
    body,
    carried,
  });
  draft.scope.push(...starts);
  if (dice.chance(0.3)) draft.scope.push(counter);
  draft.size += 5;
}

/** Calls a helper, often twice, and often between two accesses to one place. */
export function callHelper(draft: Draft): void {
  const { dice, places, plan } = draft;
  if (plan.helpers.length === 0) return void dice.pick([compute, callOutside])(draft);
  const { recipe, parameters } = dice.recent(plan.helpers)!;
  const type = recipe.result?.type ?? 'void';
  const watchedType = draft.type();
  const watched = dice.chance(0.4) ? places.writable(watchedType) : undefined;
  const drawArguments = (): Record<string, Operand> =>
    Object.fromEntries(
      [...parameters].map(([name, each]) => [name, each === 'ptr' ? places.pointer() : draft.operand(each)]),
    );
  let args = drawArguments();
  for (let count = dice.pick([1, 1, 2]); count > 0; count--) {
    if (watched) store(draft, draft.operand(watchedType), watched);
    const result = draft.newValue(type);
    const flags = valuePromises(draft, type);
    draft.statements.push({
      kind: 'call',
      ...result,
      callee: recipe.id,
      arguments: args,
      flags,
      isIndirect: dice.chance(0.1),
      isTail: dice.chance(0.3),
    });
    draft.scope.push(result);
    draft.size++;
    if (count > 1 && dice.chance(0.5)) args = drawArguments();
  }
  if (watched && dice.chance(0.7)) load(draft, watchedType, watched);
}

/** Deep inside, a plain computation stands in. */
const nesting =
  (idiom: Idiom): Idiom =>
  (draft) =>
    draft.depth < MAX_DEPTH ? idiom(draft) : compute(draft);

export const CONTROL_IDIOMS: readonly Idiom[] = [branch, branch, twins, guarded, choice, loop, loop].map(nesting);
