// A bottom-up store vectorizer, as a plugin:
//
//   rewind-ir opt colors.ll --plugin vectorize-stores.js --passes vectorize-stores
//
// It starts from stores to adjacent addresses, and builds vector code for their values, their operands, and so on. It does
// not predict whether that will pay. It edits, adds up what the stream says has come and gone, and reverts if it lost.
import { filter, map, scan } from 'rxjs';
import { eraseDead, InsertionPoint, isChange } from 'rewind-ir';
import {
  addressOf,
  alwaysContinues,
  DataLayout,
  isSpeculatable,
  LlvmBuilder,
  mayOverlap,
  mayReadMemory,
  mayWriteMemory,
  MemoryAccess,
  typeOf,
} from 'rewind-ir/llvm';

/** How many levels of operands are followed from a store. */
const MAX_DEPTH = 8;
/** How many stores before and after one are searched for its neighbours in memory. */
const REACH = 32;

const BINARY = /^(f?add|f?sub|f?mul|fdiv|and|or|xor|shl|lshr|ashr)$/;
const CAST = /^(trunc|zext|sext|fptrunc|fpext|[su]itofp|fpto[su]i)$/;

export default {
  name: 'vectorize-stores',
  description: 'join stores to adjacent addresses, and what they store, into vector code',
  options: { bits: 128 },

  run(fn, { context, options, speculate }) {
    for (const block of fn.regions[0].blocks) {
      const stores = block.operations.flatMap((op) => MemoryAccess.of(op) ?? []).filter(isCandidate);
      for (const group of adjacentGroups(stores, options.bits)) {
        if (!canSinkTogether(group)) continue;
        speculate('vectorize', () => costOfEdit(context, () => vectorize(group)) < 0);
      }
    }
  },
};

// What an edit costs.

/** By how much `edit` changes the cost of the program. */
function costOfEdit(context, edit) {
  let total = 0;
  const subscription = context.changes$
    .pipe(
      filter(isChange({ kind: ['insert', 'remove'], target: 'operation' })),
      map(({ kind, node }) => (kind === 'insert' ? costOf(node) : -costOf(node))),
      scan((sum, step) => sum + step, 0),
    )
    .subscribe((sum) => (total = sum));
  try {
    edit();
  } finally {
    subscription.unsubscribe();
  }
  return total;
}

/** Each instruction counts as one, apart from those that become part of an access's address. */
function costOf(op) {
  return op.name === 'getelementptr' || op.name === 'bitcast' ? 0 : 1;
}

// Which accesses belong together.

function isCandidate(access) {
  return access.isStore && fitsInLane(access);
}

/** A vector has no gaps between its lanes, so it cannot stand for values that have padding in memory, such as `i1`. */
function fitsInLane({ op, type, isSimple }) {
  const isNumber = type.kind === 'integer' || type.kind === 'float';
  return isSimple && isNumber && DataLayout.of(op).layoutOf(type)?.size === type.width / 8;
}

/** Whether `access` is where lane number `lane` is, in a vector that starts at `first`. */
function isLaneOf(first, lane, access) {
  if (access.type !== first.type) return false;
  const [start, address] = [addressOf(first), addressOf(access)];
  return address.base === start.base && address.bytes === start.bytes + BigInt((lane * first.type.width) / 8);
}

/** Groups of stores in the order of their addresses, the longest first. It skips the stores that have gone meanwhile. */
function* adjacentGroups(stores, bits) {
  for (let lanes = 2 ** Math.floor(Math.log2(bits / 8)); lanes >= 2; lanes /= 2) {
    for (const [index, first] of stores.entries()) {
      if (first.op.erased || lanes * first.type.width > bits) continue;
      const later = stores.slice(index + 1, index + 1 + REACH);
      const earlier = stores.slice(Math.max(0, index - REACH), index).reverse();
      const nearby = [...later, ...earlier].filter(({ op }) => !op.erased);
      const group = [first];
      while (group.length < lanes) {
        const next = nearby.find((store) => isLaneOf(first, group.length, store));
        if (next === undefined) break;
        group.push(next);
      }
      if (group.length === lanes) yield group;
    }
  }
}

// Whether they can be made at one place.

/** The instruction of the access that runs last. */
function lastOf(accesses) {
  return accesses.map(({ op }) => op).reduce((last, op) => (last.isBefore(op) ? op : last));
}

/** Whether each of the accesses, which share a block, can wait for the last of them. */
function canSinkTogether(accesses) {
  const last = lastOf(accesses);
  return accesses.every((access) => {
    for (let op = access.op; op !== last; op = op.next) if (!canSwap(access, op.next)) return false;
    return true;
  });
}

/** Whether an access can move down past `op` without anybody noticing. */
function canSwap(access, op) {
  const other = MemoryAccess.of(op);
  if (other?.isSimple) return !(access.isStore || other.isStore) || !mayOverlap(access, other);
  if (mayWriteMemory(op)) return false;
  // A store that moved past a call which throws, or never returns, would be lost.
  return !access.isStore || (!mayReadMemory(op) && alwaysContinues(op));
}

// Building the vector code.

/** Replaces the stores by one, and erases the scalar code that nothing else needs. */
function vectorize(stores) {
  const builder = new LlvmBuilder(stores[0].op.context);
  builder.setInsertionPoint(InsertionPoint.before(lastOf(stores)));
  const values = stores.map(({ value }) => value);
  const vector = vectorOf(builder, values, 0);
  builder.store(vector, pointerTo(builder, vector.type, stores[0]), { align: alignOf(stores[0]) });

  const operands = stores.flatMap(({ op }) => op.operands);
  for (const { op } of stores) op.erase();
  eraseDead(operands.flatMap(({ definition }) => definition ?? []));
}

/** A vector with these values as its lanes. */
function vectorOf(builder, lanes, depth) {
  const type = builder.types.vector(lanes.length, typeOf(lanes[0]));
  const ops = lanes.map(({ definition }) => definition);
  const areAlike = ops.every((op) => op !== null && op.name === ops[0].name) && new Set(ops).size > 1;
  const widened = areAlike && depth < MAX_DEPTH ? widen(builder, ops, type, depth) : undefined;
  return widened ?? gather(builder, lanes, type);
}

/** One instruction that does the work of `ops`, which have the same opcode; undefined if there is none. */
function widen(builder, ops, type, depth) {
  const { name } = ops[0];
  if (name === 'load') return widenLoads(builder, ops.map(MemoryAccess.of), type);
  if (!ops.every(isSpeculatable)) return undefined;

  const column = (index) => ops.map((op) => op.operand(index));
  const operand = (index) => vectorOf(builder, column(index), depth + 1);
  // A flag such as `nsw` holds for the vector only if it holds for every lane.
  const flags = [...ops[0].attributes.keys()].filter((key) => ops.every((op) => op.attribute(key) === true));
  if (BINARY.test(name)) return builder.binary(name, operand(0), operand(1), { flags });
  if (CAST.test(name) && column(0).every((each) => each.type === ops[0].operand(0).type))
    return builder.cast(name, operand(0), type, { flags });
  return undefined;
}

/** The new load stands where the last of the old ones does, since memory may change between there and the stores. */
function widenLoads(builder, loads, type) {
  const [first] = loads;
  const fits = (load, lane) => fitsInLane(load) && load.op.block === first.op.block && isLaneOf(first, lane, load);
  if (!loads.every(fits) || !canSinkTogether(loads)) return undefined;
  return builder.at(InsertionPoint.before(lastOf(loads)), () =>
    builder.load(type, pointerTo(builder, type, first), { align: alignOf(first) }),
  );
}

/** Puts a vector together lane by lane. This is the dear case, which can make a whole attempt lose. */
function gather(builder, lanes, type) {
  const { constants, types } = builder;
  const isConstant = (value) => value.kind === 'constant';
  const insert = (vector, lane) => builder.insertElement(vector, lanes[lane], constants.integer(types.i32, lane));
  const poison = constants.poison(type);
  if (!isConstant(lanes[0]) && new Set(lanes).size === 1)
    return builder.shuffleVector(insert(poison, 0), poison, Array(lanes.length).fill(0));

  const known = lanes.map((value) => (isConstant(value) ? value : constants.poison(type.element)));
  let vector = constants.aggregate(type, known);
  for (const [lane, value] of lanes.entries()) if (!isConstant(value)) vector = insert(vector, lane);
  return vector;
}

/** The pointer of an access, for use with another type. Only the typed pointers of older LLVM need a cast for that. */
function pointerTo(builder, type, { pointer }) {
  const { addressSpace, pointee } = typeOf(pointer);
  return builder.cast('bitcast', pointer, builder.types.pointer(addressSpace, pointee && type));
}

/** A vector access must state this, or it would claim the vector's own, larger alignment. */
function alignOf({ op, type, align }) {
  return align ?? DataLayout.of(op).layoutOf(type).align;
}
