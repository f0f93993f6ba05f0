// Trials on each function of a captured program with `isolated: true`, against trials on a clone of each function.
import { captureProgram, Context, ifCheaper, runPipeline } from 'rewind-ir';
import { median, report, tiny } from '../support/measure.js';
import { jsonProgram } from '../support/shapes.js';

const FUNCTIONS = tiny ? 4 : 400;
const INSTRUCTIONS = 50;
const ROUNDS = tiny ? 1 : 3;

const cost = ({ instrs }) => instrs.length;
/** The first pays, and the second does not. */
const TRIALS = [
  { name: 'shrink', run: ({ instrs }) => void instrs.splice(10, 1) },
  { name: 'grow', run: ({ instrs }) => void instrs.splice(20, 0, { ...instrs[20], op: 'mul', args: [] }) },
];

function captured(root) {
  const program = captureProgram(new Context(), root, { units: () => root.functions, cost, isolated: true });
  runPipeline(program, TRIALS.map(ifCheaper));
}

function cloned({ functions }) {
  for (const index of functions.keys()) {
    for (const { run } of TRIALS) {
      const copy = structuredClone(functions[index]);
      run(copy);
      if (cost(copy) < cost(functions[index])) functions[index] = copy;
    }
  }
}

function measure(count) {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const roots = [jsonProgram(count, INSTRUCTIONS), jsonProgram(count, INSTRUCTIONS)];
    const times = [captured, cloned].map((work, side) => {
      const start = performance.now();
      work(roots[side]);
      return performance.now() - start;
    });
    if (JSON.stringify(roots[0]) !== JSON.stringify(roots[1])) throw new Error('the two ways disagree');
    return times;
  });
  const [ours, theirs] = [0, 1].map((side) => median(rounds.map((times) => times[side])));
  return { functions: count, 'captured, ms': ours, 'cloned, ms': theirs, ratio: ours / theirs };
}

// Cold code would slow the small run alone and flatter the growth, so that comes last.
const [large, small] = [10 * FUNCTIONS, FUNCTIONS].map(measure);
report(`Two trials on each function, of ${INSTRUCTIONS} instructions`, [
  small,
  { ...large, growth: large['captured, ms'] / small['captured, ms'] },
]);
