import { expect } from 'chai';
import * as fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { editableTree, treeEdit } from '../../lib/fuzz/index.js';
import { capture, Context, jsonPatches, track, Tracker, untrack } from '../../lib/index.js';
import { load } from '../support/ir.js';

const asJson = (value) => JSON.parse(JSON.stringify(value));
const aKey = fc.constantFrom('a', 'b', 'x/y', '~0', '', '1', '-');
const { aValue } = fc.letrec((tie) => ({
  aValue: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 'x', null, true, undefined),
    fc.array(tie('aValue'), { maxLength: 4 }),
    fc.dictionary(aKey, tie('aValue'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

function holdersIn(value) {
  return typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(holdersIn)] : [];
}

const ARRAY_EDITS = [
  (list, pick, value) => list.splice(pick % 4, pick % 3, value),
  (list, pick, value) => (list[pick % 6] = value),
  (list, pick) => (list.length = pick % 5),
  (list, pick) => delete list[pick % 4],
  (list) => list.reverse(),
  (list) => list.length > 0 && list.push(list[0]),
];

function edit(root, { place, pick, key, value }) {
  const holders = holdersIn(root);
  const holder = holders[place % holders.length];
  if (Array.isArray(holder)) ARRAY_EDITS[pick % ARRAY_EDITS.length](holder, pick >> 3, structuredClone(value));
  else if (pick % 3 === 0) delete holder[key];
  else holder[key] = structuredClone(value);
}

const ACTIONS = {
  edit: ({ root }, each) => edit(root, each),
  revert: ({ root, tracker }, each) => tracker.transact(() => edit(root, each), { keepIf: () => false }),
  capture: ({ root, context }, each) => capture(context, untrack(root), () => edit(untrack(root), each)),
  shuffle: ({ root, context }, { shuffle }) => editableTree(context, root).edit(shuffle),
  undo: ({ tracker }) => tracker.undo(),
  redo: ({ tracker }) => tracker.redo(),
};

describe('jsonPatches', () => {
  it('gives patches from which fast-json-patch makes the tree', async () => {
    const anAction = fc.record({
      action: fc.constantFrom(...Object.keys(ACTIONS)),
      place: fc.nat(),
      pick: fc.nat(999),
      key: aKey,
      value: aValue,
      shuffle: treeEdit(),
    });
    const property = fc.property(aValue, fc.array(anAction, { maxLength: 15, size: 'max' }), (start, actions) => {
      const context = new Context();
      const tree = {
        context,
        tracker: Tracker.of(context),
        root: track(context, { start: structuredClone(start), list: [{}] }),
      };
      let copy = asJson(tree.root);
      const patches = [];
      context.changes$.pipe(jsonPatches(tree.root)).subscribe((some) => patches.push(...some));
      for (const each of actions) {
        ACTIONS[each.action](tree, each);
        copy = jsonPatch.applyPatch(copy, patches.splice(0), true).newDocument;
        expect(copy).to.eql(asJson(tree.root));
      }
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it('fails on what JSON cannot hold', () => {
    const context = new Context();
    const root = track(context, {});
    let failure;
    context.changes$.pipe(jsonPatches(root)).subscribe({ error: (error) => (failure = error) });
    root.table = { rows: new Map() };
    expect(failure.message).to.include("cannot write the map under 'rows'");
  });
});

describe('a change as JSON', () => {
  it('has what a listener can read, for objects', () => {
    const context = new Context();
    const root = track(context, { big: 1 });
    const seen = [];
    context.changes$.subscribe((change) => seen.push(asJson(change)));
    root.big = 2n;
    expect(seen).to.eql([{ origin: 'edit', kind: 'set', target: 'object', key: 'big', from: 1, to: '2' }]);
  });

  it('shows the properties of an object that was assigned', () => {
    const context = new Context();
    const root = track(context, {});
    let shown;
    context.changes$.subscribe((change) => (shown = asJson(change)));
    root.size = { bytes: 8n, tags: new Set(['a']) };
    expect(shown.to).to.eql({ bytes: '8', tags: ['a'] });
  });

  it('names the nodes of a module by short texts', () => {
    const { op, value, block, events } = load();
    op('unused').erase();
    value('z').replaceAllUsesWith(value('x'));
    block('one').moveAfter(block('two'));
    expect(events).to.have.length.above(2);
    expect(JSON.stringify(events))
      .to.include('%unused')
      .and.not.match(/"_|\[object/);
  });
});
