import { expect } from 'chai';
import * as fc from 'fast-check';
import { checkHistory, editableTree, historyCommands, passProperties, treeEdit } from '../../lib/fuzz/index.js';
import { captureProgram, Context, dump, runPipeline, track } from '../../lib/index.js';

function tracked(tree) {
  const context = new Context();
  const root = track(context, structuredClone(tree));
  return { context, root, units: () => root.sums, cost: (sum) => sum.terms.length };
}

describe('an IR of plain objects', () => {
  const TREE = {
    sums: [{ terms: [1, 0, 2] }, { terms: [3] }],
    names: new Map([
      ['a', 1],
      ['b', 2],
    ]),
    used: new Set(['a']),
  };

  it('has random edits, most of which change it', async () => {
    const edits = await fc.sample(treeEdit(), { numRuns: 100, seed: 1 });
    const changed = edits.filter((edit) => {
      const { context, root } = tracked(TREE);
      editableTree(context, root).edit(edit);
      return dump(root) !== dump(TREE);
    });
    expect(changed).to.have.length.above(50);
  });

  it('keeps the laws of history under those', async () => {
    const { context, root } = tracked(TREE);
    await fc.assert(
      fc.property(historyCommands(treeEdit()), (commands) => checkHistory(editableTree(context, root), commands)),
    );
  });

  it('has preservesMeaning, given a way to run it', async () => {
    const dropping = (isDropped) =>
      passProperties({
        inputs: fc.array(fc.nat(3)),
        load: (terms) => tracked({ sums: [{ terms }] }),
        run: ({ sums }) => sums[0].terms.reduce((left, right) => left + right, 0),
        pipeline: { name: 'drop', run: (sum) => void (sum.terms = sum.terms.filter((term) => !isDropped(term))) },
      }).preservesMeaning;
    await fc.assert(dropping((term) => term === 0));
    const failing = async () => fc.assert(dropping((term) => term < 2));
    expect(await failing().catch((error) => error.message)).to.include('Counterexample: [[1]]');
  });

  const captured = (tree) => {
    const root = structuredClone(tree);
    return captureProgram(new Context(), root, { units: () => root.sums, cost: (sum) => sum.terms.length });
  };
  for (const [name, load] of Object.entries({ tracked, captured })) {
    it(`keeps only what is cheaper, when it is ${name}`, () => {
      const program = load({ sums: [{ terms: [1, 2] }] });
      const answers = [];
      const run = (sum, { keepIfCheaper }) => {
        answers.push(keepIfCheaper('grow', () => sum.terms.push(0)));
        answers.push(keepIfCheaper('turn', () => sum.terms.reverse()));
        answers.push(keepIfCheaper('shrink', () => sum.terms.pop()));
      };
      runPipeline(program, { name: 'trials', run });
      expect([answers, program.root.sums[0].terms]).to.eql([[false, false, true], [1]]);
    });
  }
});
