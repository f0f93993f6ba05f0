// Speculating on a JSON IR in Bril's style through track(), against libraries for immutable JavaScript.
import { Context, track, Tracker } from 'rewind-ir';
import { inTurns, report, tiny } from '../support/measure.js';
import { PEERS } from '../support/peers.js';
import { jsonProgram } from '../support/shapes.js';

const FUNCTIONS = tiny ? 5 : 500;

const makeProgram = () => jsonProgram(FUNCTIONS, 200);

function writeFields({ instrs }) {
  for (const at of [10, 60, 110, 160]) instrs[at].op = 'mul';
}

function mixEdits(fn) {
  writeFields(fn);
  for (const at of [30, 130]) fn.instrs.splice(at, 0, { op: 'id', dest: 'copy', type: 'int', args: ['one'] });
  for (const at of [80, 180]) fn.instrs.splice(at, 1);
}

const context = new Context();
const tracker = new Tracker(context);
const [plain, tracked] = [makeProgram(), track(context, makeProgram())];

const CASES = { '4 writes, 2 insertions, 2 removals': mixEdits, '4 writes': writeFields };
const rows = Object.entries(CASES).map(([edits, edit]) => {
  const [ours, ...theirs] = inTurns([
    () => tracked.functions.forEach((fn) => tracker.transact(() => edit(fn), { keepIf: () => false })),
    // Each peer is handed only the function, which is its best case.
    ...Object.values(PEERS).map((speculate) => () => plain.functions.forEach((fn) => speculate(fn, edit))),
  ]).map((each) => each / FUNCTIONS);
  const peers = Object.keys(PEERS).map((name, index) => [name, theirs[index]]);
  return {
    edits,
    ours,
    ...Object.fromEntries(peers),
    'fastest over ours': Math.min(...peers.map(([, each]) => each)) / ours,
  };
});
if (JSON.stringify(tracked) !== JSON.stringify(plain)) throw new Error('the reverts were not exact');
report(`A JSON IR of ${FUNCTIONS} functions of 200 instructions: ns to edit one function and revert`, rows);

// Two copies of one loop, so that the proxies do not slow the compiled code of the plain walk.
const WALK =
  'let uses = 0; for (const fn of program.functions) for (const each of fn.instrs) if (each.op === "add") uses += each.args.length; return uses;';
const walks = [plain, tracked].map((program, copy) => {
  const walk = new Function('program', `${WALK} // ${copy}`);
  return () => walk(program);
});
const [plainTime, trackedTime] = inTurns(walks).map((each) => each / (FUNCTIONS * 200));
report('A read-only walk: ns per instruction', [
  { plain: plainTime, tracked: trackedTime, ratio: trackedTime / plainTime },
]);
