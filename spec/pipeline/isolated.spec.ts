import { expect } from 'chai';
import * as fc from 'fast-check';
import {
  captureProgram,
  Context,
  dump,
  ifCheaper,
  PipelineError,
  revert,
  runPipeline,
  Tracker,
} from '../../lib/index.js';

function makeTree(count = 3) {
  const type = { width: 8 };
  const root = { constants: [], functions: [] };
  for (let at = 0; at < count; at++)
    root.functions.push({ name: `f${at}`, parent: root, body: [{ op: 'add', type }, { op: 'ret' }] });
  root.functions[0].body[0].callee = root.functions[1];
  return root;
}

function programOf(root, isolated = true) {
  return captureProgram(new Context(), root, {
    units: () => root.functions,
    cost: ({ body }) => body.length,
    isolated,
  });
}

const EDITS = [
  (fn) => fn.body.push({ op: 'new', args: [] }),
  (fn) => fn.body.pop(),
  (fn, pick) => fn.body.forEach((each) => each.type && (each.type.width = pick)),
  (fn, pick) => fn.body.at(-1) && (fn.body.at(-1).op = `op${pick}`),
  (fn, pick) => fn.parent.constants.push({ pick }),
  (fn) => fn.parent.constants.push(fn.body[0] ?? {}),
  (fn, pick) => fn.parent.constants.forEach((each) => (each.seen = pick)),
  (fn) => fn.body.push(fn.parent.constants[0] ?? {}),
  (fn) => fn.parent.functions.reverse(),
  (fn, pick) => (fn.parent.functions.lastSeen = pick),
  (fn) => fn.parent.functions.length < 80 && fn.parent.functions.push({ name: 'added', parent: fn.parent, body: [] }),
];

describe('captureProgram with isolated: true', () => {
  it('does what the default does, and can be undone exactly', async () => {
    const aPass = fc.tuple(fc.nat(3), fc.nat(EDITS.length - 1), fc.nat(99)).map(([manner, kind, pick]) => {
      const run = (fn) => EDITS[kind](fn, pick);
      const onRoot = { name: 'all', scope: 'root', run: (root) => run(root.functions[0]) };
      return [{ name: 'edit', run }, ifCheaper({ name: 'edit', run }), revert([{ name: 'edit', run }, onRoot]), onRoot][
        manner
      ];
    });
    const property = fc.property(fc.array(aPass, { maxLength: 6 }), fc.constantFrom(3, 3, 70), (passes, count) => {
      const [isolated, exact] = [true, false].map((each) => programOf(makeTree(count), each));
      const checkpoint = Tracker.of(isolated.context).checkpoint();
      runPipeline(isolated, passes);
      if (count === 3) {
        runPipeline(exact, passes);
        expect(dump(isolated.root)).to.equal(dump(exact.root));
      }
      checkpoint.revert();
      expect(dump(isolated.root)).to.equal(dump(makeTree(count)));
    });
    await fc.assert(property, { numRuns: 150 });
  });

  const writing = (from, to) => ({
    name: 'stray',
    run: (fn) => fn.name === `f${from}` && (fn.parent.functions[to].body[1].op = 'stray'),
  });
  const rename = { name: 'rename', run: (fn) => (fn.body[1].op = 'exit') };
  const nothing = { name: 'nothing', scope: 'root', run() {} };
  for (const [when, pipeline, place] of [
    ['a later unit', ifCheaper(writing(0, 2)), 2],
    ['an earlier unit', ifCheaper(writing(2, 0)), 0],
    ['a unit, before a pass on the root', [writing(2, 0), nothing], 0],
    ['what a revert then writes', revert([nothing, rename, writing(2, 0)]), 0],
  ]) {
    it(`names the place of a write to ${when}`, () => {
      expect(() => runPipeline(programOf(makeTree()), pipeline)).to.throw(
        PipelineError,
        `root.functions[${place}].body[1], which`,
      );
    });
  }
});
