/* A small IR in the style of Bril, as a program with nothing but a context, a root and units. */
import { Context, defineChange, track } from '../../lib/index.js';

const makeFunction = (name, op) => ({
  name,
  instrs: [
    { op: 'const', dest: 'a', value: 2 },
    { op: 'nop' },
    { op, dest: 'b', args: ['a', 'a'] },
    { op: 'print', args: ['b'] },
  ],
});
const makeTree = () => ({ functions: [makeFunction('f', 'add'), makeFunction('g', 'mul'), makeFunction('h', 'add')] });

export function bril(more = {}) {
  const context = new Context();
  const root = track(context, makeTree());
  return { context, root, units: () => root.functions, ...more };
}

/** Its root is raw, and its `edit` notices what a pass does to the `op` of an instruction. */
export function rawBril(more = {}) {
  const context = new Context();
  const root = makeTree();
  const setOp = defineChange({
    kind: 'set',
    target: 'op',
    apply: ({ instr, to }) => void (instr.op = to),
    inverse: ({ instr, from, to }) => ({ instr, from: to, to: from }),
  });
  const edit = (_, body) => {
    const before = root.functions.flatMap((fn) => fn.instrs.map((instr) => ({ instr, from: instr.op })));
    try {
      return body();
    } finally {
      for (const { instr, from } of before) if (instr.op !== from) setOp(context, { instr, from, to: instr.op });
    }
  };
  return { context, root, units: () => root.functions, edit, ...more };
}

export const nameOf = (fn) => fn.name;
export const cost = (fn) => fn.instrs.length;
export const print = (fn) =>
  [`@${fn.name}`, ...fn.instrs.map(({ op, args = [] }) => [op, ...args].join(' '))].join('\n');
export const hasOp = (root, op) => root.functions.some((fn) => fn.instrs.some((instr) => instr.op === op));

export const dropNops = {
  name: 'drop-nops',
  run(fn) {
    const index = fn.instrs.findIndex(({ op }) => op === 'nop');
    if (index >= 0) fn.instrs.splice(index, 1);
  },
};

/** A pass that turns each instruction of one kind into another. */
export const turn = (from, to) => ({
  name: `${from}-to-${to}`,
  run(fn) {
    for (const instr of fn.instrs) if (instr.op === from) instr.op = to;
  },
});
