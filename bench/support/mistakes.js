// Small mistakes that leave valid IR. Some do no harm where they fall, so no check can notice them all.
import { Constants, LlvmConstant, MemoryAccess } from '../../dist/llvm/index.js';

const WRONG_PREDICATES = {
  ...{ eq: 'ne', ne: 'eq' },
  ...{ slt: 'sle', sle: 'slt', sgt: 'sge', sge: 'sgt', ult: 'ule', ule: 'ult', ugt: 'uge', uge: 'ugt' },
};

const isOneOf = (op, names) => names.split(' ').includes(op.name);
const integerIn = (op, index) => LlvmConstant.of(op.operand(index))?.integer;

function swap(op, first, second) {
  const [left, right] = [op.operand(first), op.operand(second)];
  op.setOperand(first, right);
  op.setOperand(second, left);
}

function addOne(op, index) {
  const { type } = op.operand(index);
  op.setOperand(index, Constants.of(op.context).integer(type, BigInt.asIntN(type.width, integerIn(op, index) + 1n)));
}

/** For each kind, whether it fits an instruction, and how it is made. */
export const MISTAKES = {
  'swapped operands': {
    fits: (op) => isOneOf(op, 'sub shl lshr ashr sdiv udiv srem urem fsub fdiv') && op.operand(0) !== op.operand(1),
    make: (op) => swap(op, 0, 1),
  },
  'wrong predicate': {
    fits: (op) => op.name === 'icmp',
    make: (op) => op.setAttribute('predicate', WRONG_PREDICATES[op.attribute('predicate')]),
  },
  'dropped store': {
    fits: (op) => op.name === 'store' && MemoryAccess.of(op).isSimple,
    make: (op) => op.erase(),
  },
  'dropped addend': {
    fits: (op) => isOneOf(op, 'add fadd'),
    make: (op) => op.replaceWith(op.operand(0)),
  },
  'swapped choices': {
    fits: (op) => op.name === 'select',
    make: (op) => swap(op, 1, 2),
  },
  'constant off by one': {
    fits: (op) => isOneOf(op, 'and or xor mul') && integerIn(op, 1) !== undefined,
    make: (op) => addOne(op, 1),
  },
  'dropped offset': {
    fits: (op) => op.name === 'getelementptr' && op.result.type === op.operand(0).type,
    make: (op) => op.replaceWith(op.operand(0)),
  },
};

/** A pass that makes one mistake in a function, at random. It tells `onPlanted` of the kind. */
export function planter(onPlanted) {
  return {
    name: 'plant',
    run(fn, { random }) {
      const sites = [...fn.walk()].flatMap((op) =>
        Object.entries(MISTAKES).flatMap(([kind, { fits, make }]) => (fits(op) ? { op, kind, make } : [])),
      );
      if (sites.length === 0) return;
      const { op, kind, make } = sites[Math.floor(random() * sites.length)];
      onPlanted(fn, kind);
      make(op);
    },
  };
}
