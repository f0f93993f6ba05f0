/* Small passes, each with one bug of a kind that real passes have had. The file is a plugin for `rewind-ir fuzz`. */
import { InsertionPoint } from '../../lib/index.js';
import {
  addressOf,
  Call,
  LlvmBuilder,
  LlvmConstant,
  LlvmFunction,
  mayOverlap,
  mayReadMemory,
  mayWriteMemory,
  MemoryAccess,
  Phi,
} from '../../lib/llvm/index.js';

/** A pass that edits each instruction with one of these opcodes. */
const onEach = (name, description, opcodes, edit) => ({
  name,
  description,
  run(fn) {
    for (const op of fn.walk()) if (opcodes.split(' ').includes(op.name)) edit(op);
  },
});

const integerOf = (value) => LlvmConstant.of(value)?.integer;
const isInteger = (value) => value.type.kind === 'integer';
const isInstruction = (value) => value.kind === 'result' && !value.definition.block.holdsGlobals;
const sizeOf = (access) => access.type.width / 8;

function builderAt(op) {
  const builder = new LlvmBuilder(op.context);
  builder.setInsertionPoint(InsertionPoint.before(op));
  return builder;
}

function* earlierThan(op) {
  for (let each = op.previous; each; each = each.previous) yield each;
}

/** Forwards stores to loads within a block. `isHarmless` says which writes between the two it overlooks. */
const forwarding = (name, description, isHarmless) =>
  onEach(name, description, 'load', (op) => {
    const load = MemoryAccess.of(op);
    for (const earlier of load.isSimple ? earlierThan(op) : []) {
      const store = earlier.name === 'store' ? MemoryAccess.of(earlier) : undefined;
      if (store?.isSimple && store.pointer === load.pointer && store.type === load.type)
        return op.replaceWith(store.value);
      if (!mayWriteMemory(earlier) || (store?.isSimple && !mayOverlap(store, load))) continue;
      if (!isHarmless(earlier, store, load)) return;
    }
  });

/** Joins two stores of neighbours into one of a vector. `plan` gives its lanes and its alignment. */
const pairing = (name, description, plan) =>
  onEach(name, description, 'store', (op) => {
    const second = MemoryAccess.of(op);
    const first = MemoryAccess.of([...earlierThan(op)].find((each) => mayReadMemory(each) || mayWriteMemory(each)));
    if (!first?.isStore || !first.isSimple || !second.isSimple || first.type !== second.type) return;
    const [a, b] = [first, second].map(addressOf);
    if (!isInteger(first.value) || a.base !== b.base || Math.abs(Number(a.bytes - b.bytes)) !== sizeOf(first)) return;
    const [low, high] = a.bytes < b.bytes ? [first, second] : [second, first];
    const { lanes, align } = plan({ first, second, low, high });
    const builder = builderAt(op);
    let vector = builder.constants.poison(builder.types.vector(2, first.type));
    for (const [index, lane] of lanes.entries())
      vector = builder.insertElement(vector, lane.value, builder.constants.integer(builder.types.i32, index));
    builder.store(vector, low.pointer, { align });
    first.op.erase();
    op.erase();
  });

/** Moves the first instruction of a block to the end of its one predecessor. */
function hoist(op) {
  const { predecessors } = op.block;
  if (op.previous === null && predecessors.length === 1) op.moveBefore(predecessors[0].last);
}

const baseOf = (pointer) =>
  pointer.definition?.name === 'getelementptr' ? baseOf(pointer.definition.operand(0)) : pointer;
const isCallOf = (op, prefix) => Call.of(op)?.calleeName?.startsWith(prefix);

export default [
  forwarding('aliasing', 'takes two parameters to point apart', (_, store, load) => {
    const bases = store && [store, load].map((each) => addressOf(each).base);
    return bases && bases[0] !== bases[1] && bases.every(({ kind }) => kind === 'argument');
  }),
  forwarding('global-aliasing', 'takes a parameter not to point at a global', (_, store, load) => {
    const bases = store && [store, load].map((each) => addressOf(each).base);
    return bases?.some(({ kind }) => kind === 'argument') && bases.some((each) => each.definition?.name === 'global');
  }),
  forwarding('partial-overlap', 'compares offsets, and forgets sizes', (_, store, load) => {
    const [a, b] = store ? [store, load].map(addressOf) : [];
    return store && a.base === b.base && a.bytes !== b.bytes;
  }),
  forwarding(
    'writing-call',
    'takes a call without arguments to write nothing',
    (op) => Call.of(op)?.argumentCount === 0,
  ),

  pairing('lane-order', 'fills lanes in the order of the stores', ({ first, second, low }) => ({
    lanes: [first, second],
    align: low.align,
  })),
  pairing('alignment', "gives the store its vector's alignment", ({ low, high }) => ({
    lanes: [low, high],
    align: 2 * sizeOf(low),
  })),
  onEach('shuffled-lane', "looks for a shuffle's lane in its first operand alone", 'extractelement', (op) => {
    const shuffle = op.operand(0).definition;
    if (shuffle?.name !== 'shufflevector') return;
    const lane = integerOf(LlvmConstant.of(shuffle.operand(2)).elements[Number(integerOf(op.operand(1)))]);
    if (lane === undefined) return;
    const builder = builderAt(op);
    const index = builder.constants.integer(builder.types.i32, Number(lane) % shuffle.operand(0).type.length);
    op.replaceWith(builder.extractElement(shuffle.operand(0), index));
  }),

  onEach('unread-global', 'drops stores to a global that this module never reads', 'store', (op) => {
    const { pointer, isSimple } = MemoryAccess.of(op);
    const isOnlyWritten = pointer.users.every((user) => user.name === 'store' && user.operand(0) !== pointer);
    if (isSimple && pointer.definition?.name === 'global' && isOnlyWritten) op.erase();
  }),
  onEach('short-memset', 'takes a memset to cover an earlier store, whatever its length', 'store', (op) => {
    const { pointer, isSimple } = MemoryAccess.of(op);
    if (isSimple && isCallOf(op.next, 'llvm.memset') && op.next.operand(0) === pointer) op.erase();
  }),
  onEach('memmove', 'makes a memcpy of a memmove between different objects, as it thinks', 'call', (op) => {
    if (!isCallOf(op, 'llvm.memmove') || baseOf(op.operand(0)) === baseOf(op.operand(1))) return;
    const module = op.parent.parent;
    const name = 'llvm.memcpy.p0.p0.i64';
    const known = LlvmFunction.allIn(module).find((each) => each.name === name);
    Call.of(op).setCallee((known ?? builderAt(op).declareFunction(module, name, Call.of(op).type)).address);
  }),
  onEach('volatile', 'drops a store that the next one overwrites, even if it is volatile', 'store', (op) => {
    const [store, next] = [op, op.next].map(MemoryAccess.of);
    if (next?.isStore && next.pointer === store.pointer && next.type === store.type) op.erase();
  }),

  onEach('reassociated-flags', 'keeps the flags when it folds the constants of two additions', 'add', (op) => {
    const inner = op.operand(0).definition;
    const numbers = [op, inner].map((each) => (each?.name === 'add' ? integerOf(each.operand(1)) : undefined));
    if (numbers.includes(undefined)) return;
    op.setOperand(0, inner.operand(0));
    op.setOperand(1, builderAt(op).constants.integer(op.result.type, numbers[0] + numbers[1]));
  }),
  onEach('merged-flags', 'merges equal instructions, and keeps the flags of the first', 'add sub mul shl', (op) => {
    const isEqual = (other) => other.name === op.name && other.operands.every((each, at) => each === op.operand(at));
    const twin = [...earlierThan(op)].find(isEqual);
    if (twin) op.replaceWith(twin.result);
  }),
  onEach('select-to-and', 'lets poison through the arm that is not selected', 'select', (op) => {
    if (op.result.type.text === 'i1' && integerOf(op.operand(2)) === 0n)
      op.replaceWith(builderAt(op).binary('and', op.operand(0), op.operand(1)));
  }),
  onEach('freeze', 'takes the result of an instruction never to be poison', 'freeze', (op) => {
    if (isInstruction(op.operand(0))) op.replaceWith(op.operand(0));
  }),
  onEach('signedness', 'divides by a power of two with a shift, which rounds down', 'sdiv', (op) => {
    const divisor = integerOf(op.operand(1)) ?? 0n;
    if (divisor < 2n || divisor & (divisor - 1n)) return;
    const builder = builderAt(op);
    const amount = builder.constants.integer(op.result.type, divisor.toString(2).length - 1);
    op.replaceWith(builder.binary('ashr', op.operand(0), amount));
  }),
  onEach('signed-zero', 'folds x + 0.0', 'fadd', (op) => {
    if (LlvmConstant.of(op.operand(1))?.float === 0) op.replaceWith(op.operand(0));
  }),
  onEach('nan', 'folds x - x', 'fsub', (op) => {
    if (op.operand(0) === op.operand(1)) op.replaceWith(builderAt(op).constants.zero(op.result.type));
  }),

  onEach('speculated-division', 'runs a division before the branch that guards it', 'udiv sdiv urem srem', hoist),
  onEach('speculated-load', 'runs a load before the branch that guards it', 'load', (op) => {
    if (MemoryAccess.of(op).isSimple) hoist(op);
  }),
  onEach('crossed-phis', 'merges phis that have the same values, from whichever blocks', 'phi', (op) => {
    const hasAllOf = (phi, other) => other.operands.every((each) => phi.operands.includes(each));
    const twin = [...earlierThan(op)].find((other) => hasAllOf(op, other) && hasAllOf(other, op));
    if (twin) op.replaceWith(twin.result);
  }),
  onEach('first-iteration', 'takes a phi to be invariant if the value on its back edge is', 'phi', (op) => {
    const { entries } = Phi.of(op);
    const isHeader = entries.length === 2 && op.block.name?.startsWith('loop');
    if (isHeader && !isInstruction(entries[1].value)) op.replaceWith(entries[1].value);
  }),

  onEach('readonly', 'infers that a function only reads if it has no store, and forgets its calls', 'ret', (op) => {
    const fn = LlvmFunction.of(op.parent);
    const writes = [...fn.op.walk()].filter(mayWriteMemory).filter(({ name }) => name !== 'ret');
    if (fn.linkage === 'internal' && writes.length > 0 && writes.every(Call.of)) fn.addAttribute('memory(read)');
  }),
  onEach('nonnull', 'marks a parameter nonnull if any path loads from it', 'load', (op) => {
    const pointer = op.operand(0);
    if (pointer.kind === 'argument' && !pointer.attribute('attributes')) pointer.setAttribute('attributes', 'nonnull');
  }),
  {
    name: 'constant-argument',
    description: 'specialises a function for one call, and forgets the others',
    run(fn) {
      const { linkage, address, parameters } = LlvmFunction.of(fn);
      const call = address.users.find((user) => Call.of(user)?.callee === address);
      for (const [index, parameter] of linkage === 'internal' && call ? parameters.entries() : [])
        if (integerOf(call.operand(index)) !== undefined) parameter.replaceAllUsesWith(call.operand(index));
    },
  },
];
