import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { best, dump, fixpoint, ifCheaper, revert, runPipeline, Tracker } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { findCulprit } from '../../lib/reduce/bisect.js';
import { bisect } from '../../lib/reduce/index.js';
import { bril, cost, dropNops, hasOp, nameOf, print, rawBril, turn } from '../support/bril.js';
import { CLEAN, TIDY } from '../support/pipelines.js';
import { SHAPES } from '../support/tools.js';

describe('bisect', () => {
  const guilty = turn('mul', 'div');
  const isGood = (root) => !hasOp(root, 'div');

  it('needs only a context, a root and units, and then shows a diff of the dump', async () => {
    const { pass, diff, changes } = await bisect(bril(), [dropNops, guilty], isGood);
    expect(pass).to.equal('mul-to-div');
    expect(changes).to.have.length(1);
    expect(diff).to.include('\n-root.functions[1].instrs[1].op = "mul"\n+root.functions[1].instrs[1].op = "div"');
  });

  const pipelines = {
    try: ifCheaper([guilty, dropNops]),
    fixpoint: fixpoint([dropNops, guilty, turn('add', 'sub')]),
    best: best([], [turn('const', 'id'), guilty, dropNops]),
    'best, whose loser makes as many changes': best([turn('mul', 'shl'), turn('nop', 'id')], [guilty, dropNops]),
    'best, whose loser starts the same': best(guilty, [guilty, dropNops]),
    'best in best': best([], [dropNops, best([guilty, turn('const', 'id')], [])]),
    'a pipeline that first reverts a like pass': [revert({ ...guilty, name: 'innocent' }), guilty],
  };
  for (const [name, pipeline] of Object.entries(pipelines)) {
    it(`names the pass and the unit inside ${name}`, async () => {
      const culprit = await bisect(bril({ nameOf, cost, print }), pipeline, async (root) => isGood(root));
      expect(culprit).to.include({ pass: 'mul-to-div', unit: 'g' });
      expect(culprit.diff.match(/^[-+].*/gm)).to.eql(['-mul a a', '+div a a']);
    });
  }

  it('takes a pass as a whole, though it speculates', async () => {
    const speculating = {
      name: 'outer',
      run(fn, { speculate }) {
        speculate('there', () => (turn('add', 'div').run(fn), true));
        speculate('back', () => (turn('div', 'sub').run(fn), true));
        speculate('inner', () => (guilty.run(fn), true));
      },
    };
    expect(await bisect(bril({ nameOf }), speculating, isGood)).to.include({ pass: 'outer', unit: 'g' });
  });

  const editing = (root) => root.functions.push({ instrs: [] }) === 4 && isGood(root);
  const throwing = (root) => isGood(root) || JSON.parse('oops');
  const ENDINGS = {
    'finds a culprit with a test that edits': [[dropNops, guilty], editing, /^g$/],
    'finds none': [dropNops, isGood, /^none$/],
    'passes on what the test throws': [guilty, throwing, /SyntaxError/],
    'refuses an input that fails': [guilty, () => false, /already fails.*must return true/],
  };
  for (const historyLimit of [0, 1, Infinity]) {
    for (const [ending, [pipeline, test, expected]] of Object.entries(ENDINGS)) {
      it(`${ending}, and leaves the program and a history of ${historyLimit} steps as they were`, async () => {
        const program = bril({ nameOf });
        const tracker = new Tracker(program.context, { historyLimit });
        program.root.functions[0].name = 'first';
        const state = () => ({ text: dump(program.root), steps: tracker.steps.length, depth: tracker.depth });
        const before = state();
        const outcome = await bisect(program, pipeline, test).then(
          (culprit) => (culprit ? culprit.unit : 'none'),
          String,
        );
        expect(outcome).to.match(expected);
        expect(state()).to.eql(before);
      });
    }
  }

  it('serves a raw root, inside best too', async () => {
    const program = rawBril({ nameOf, cost: (fn) => Number(fn.instrs[2].op !== 'div') });
    const culprit = await bisect(program, best(turn('mul', 'shl'), guilty), isGood);
    expect(culprit).to.include({ pass: 'mul-to-div', unit: 'g' });
    expect(culprit.diff).to.include('"div"');
    expect(program.root).to.satisfy(isGood);
  });

  it('searches steps that are already in history', async () => {
    const program = bril({ nameOf });
    const tracker = new Tracker(program.context);
    runPipeline(program, [dropNops, guilty]);
    const [start, ...steps] = tracker.steps;
    const sets = steps.map(({ metadata, changes }) => ({ ...metadata, changes }));
    tracker.goTo(start);
    expect(await findCulprit(program, sets, async () => isGood(program.root))).to.include({ unit: 'g' });
  });

  it('tells inlining from its clean-up in LLVM IR, in few tests', async () => {
    const program = llvm.asProgram(llvm.parse(readFileSync(SHAPES)));
    const calls = () => llvm.print(program.root).match(/ call [^@]*@(?!llvm)/g).length;
    const before = calls();
    let tests = 0;
    const culprit = await bisect(program, `best(|${CLEAN},inline(${TIDY}))`, () => ++tests && calls() === before);
    expect(culprit.pass).to.equal('inline-call');
    expect(tests).to.be.below(12);
    expect(culprit.diff).to.match(/^-.* call /m);
  });
});
