import { expect } from 'chai';
import { setImmediate } from 'node:timers/promises';
import {
  best,
  capture,
  captureProgram,
  Context,
  ifCheaper,
  PipelineError,
  runPipeline,
  runPipelineAsync,
  search,
  track,
  Tracker,
} from '../../lib/index.js';

const pad = { name: 'pad', run: (fn) => fn.code.unshift('nop') };
const makeRoot = () => ({ functions: [{ code: ['ret'] }] });
const cost = (fn) => fn.code.length;

describe('a program that nothing tracks', () => {
  const PIPELINES = { 'a pass': pad, try: ifCheaper(pad), best: best(pad, []), search: search([pad], { rounds: 2 }) };
  for (const [title, pipeline] of Object.entries(PIPELINES)) {
    it(`is an error once ${title} has edited it`, () => {
      const root = makeRoot();
      const program = { context: new Context(), root, units: () => root.functions, cost };
      expect(() => runPipeline(program, pipeline)).to.throw(PipelineError, 'track()');
    });
  }

  it('is an error if only its units are raw', () => {
    const context = new Context();
    const raw = makeRoot();
    const program = { context, root: track(context, raw), units: () => raw.functions, cost };
    expect(() => runPipeline(program, ifCheaper(pad))).to.throw(PipelineError, 'track()');
  });

  it('is fine if its passes record their own edits', () => {
    const root = makeRoot();
    const program = { context: new Context(), root, units: () => root.functions, cost };
    const recording = { name: 'pad', run: (fn, { context }) => capture(context, fn, () => pad.run(fn)) };
    runPipeline(program, [{ name: 'idle', run() {} }]);
    runPipeline(program, ifCheaper(recording));
    expect(root).to.eql(makeRoot());
  });
});

describe('a run on a captured program', () => {
  it('counts each speculation as kept or reverted', () => {
    function run({ list }, { speculate }) {
      speculate('yes', () => list.push(1) > 0);
      speculate('no', () => list.push(2) < 0);
    }
    const { statistics } = runPipeline(captureProgram(new Context(), { list: [] }), { name: 'pass', run });
    expect(statistics.find(({ pass }) => pass === 'yes')).to.include({ kept: 1, changes: 1 });
    expect(statistics.find(({ pass }) => pass === 'no')).to.include({ reverted: 1 });
  });

  it('lets go of the nodes that it has replaced for good', async () => {
    const context = new Context();
    Tracker.of(context, { historyLimit: 0 });
    const made = [];
    let heldCount;
    async function run(root) {
      root.child = { size: root.child.size - 1 };
      if (made.push(new WeakRef(root.child)) < 300) return;
      await setImmediate();
      globalThis.gc();
      heldCount = made.filter((each) => each.deref()).length;
    }
    const program = captureProgram(context, { child: { size: 1000 } }, { cost: (root) => root.child.size });
    await runPipelineAsync(program, search([{ name: 'renew', run }], { rounds: 300 }));
    expect(heldCount).to.be.within(1, 50);
  });

  it('takes back a write to a node that has left the tree, for as long as a revert can bring it back', () => {
    const first = { size: 0 };
    const passes = [
      { name: 'renew', run: (root) => (root.child = Array.from({ length: 100 }, () => ({}))) },
      { name: 'spoil', run: () => first.size++ },
    ];
    runPipeline(captureProgram(new Context(), { child: first }, { passes }), 'revert(renew,renew,spoil)');
    expect(first.size).to.equal(0);
  });
});
