import { expect } from 'chai';
import {
  Context,
  defineChange,
  dump,
  JournalError,
  JournalWriter,
  objectCodec,
  replayJournal,
  track,
  Tracker,
  untrack,
} from '../../../lib/index.js';
import { seal } from '../../../lib/ir/journal/format.js';
import { Node } from './subjects.js';

function record(edit, codec = objectCodec({ classes: [Node] })) {
  const context = new Context();
  const root = track(context, { items: [] });
  let journal = '';
  const writer = new JournalWriter(root, codec, (line) => (journal += line));
  edit(root, context);
  writer.close();
  return { root, journal };
}

function load(journal, codec = objectCodec({ classes: [Node] })) {
  const context = new Context();
  const root = track(context, { items: [] });
  replayJournal(root, codec, journal);
  return { root: untrack(root), tracker: Tracker.of(context) };
}

describe('objectCodec', () => {
  it('writes each kind of value', () => {
    const values = () => [
      -0,
      NaN,
      -Infinity,
      undefined,
      null,
      2n ** 80n,
      '\ud800',
      Symbol.for('s'),
      new Date(5),
      Object.assign([], { 2: 1 }),
      new Map([[1, new Set([2])]]),
      new Node('n'),
      Object.create(null),
      Object.freeze({ a: 1 }),
    ];
    const { items } = load(record((root) => root.items.push(...values())).journal).root;
    expect(items).to.eql(values());
    expect([
      0 in items[9],
      items[11] instanceof Node,
      Object.getPrototypeOf(items[12]),
      Object.isFrozen(items[13]),
    ]).to.eql([false, true, null, true]);
  });

  it('keeps what is shared and what is cyclic', () => {
    const shared = new Node('shared');
    const { root } = load(record((tree) => tree.items.push(shared, shared, tree)).journal);
    expect(root.items[0]).to.equal(root.items[1]);
    expect(root.items[2]).to.equal(root);
  });

  it('writes a chain that is deeper than the stack', () => {
    const chain = Array.from({ length: 20_000 }).reduce((next) => ({ next }), null);
    let length = 0;
    for (let link = load(record((root) => root.items.push(chain)).journal).root.items[0]; link; link = link.next)
      length++;
    expect(length).to.equal(20_000);
  });

  it('keeps __proto__ as a key', () => {
    const { items } = load(
      record((root) => root.items.push(JSON.parse('{"__proto__": {"polluted": 1}}'))).journal,
    ).root;
    expect(Object.keys(items[0])).to.eql(['__proto__']);
    expect(items[0].polluted).to.equal(undefined);
  });

  it('lets no entry reach a prototype or name a class of its own choice', () => {
    const [header] = record(() => {}).journal.split(/(?<=\n)/);
    const forged = (...changes) => header + seal({ step: 1, changes });
    const { root } = load(forged(['object', 0, '__proto__', ['ref', 1]]));
    expect(Object.getPrototypeOf(root)).to.equal(Object.prototype);
    expect(() => load(forged(['new', 'object', 'Function']))).to.throw(JournalError, 'one of the classes');
  });

  for (const [value, message] of [
    [{ run() {} }, 'root.items[0].run to the journal: it is a function'],
    [[new (class Stranger {})()], 'root.items[0][0] to the journal: its class, Stranger, is not among'],
    [{ id: Symbol('own') }, 'root.items[0].id to the journal: it is a symbol'],
    [{ pattern: /a/ }, 'root.items[0].pattern to the journal: it is a RegExp'],
  ]) {
    it(`cannot write ${message}`, () =>
      expect(() => record((root) => root.items.push(value))).to.throw(TypeError, message));
  }

  it('refuses the journal of another input', () => {
    const { journal } = record(() => {});
    expect(() => replayJournal(track(new Context(), { items: [1] }), objectCodec(), journal)).to.throw('another input');
  });

  it('writes a defined change as its definition says', () => {
    let heap = new Uint8Array(2);
    const swap = defineChange({
      kind: 'set',
      target: 'heap',
      apply: ({ to }) => void (heap = to),
      inverse: ({ from, to }) => ({ from: to, to: from }),
      write: ({ from, to }) => [[...from], [...to]],
      read: ([from, to]) => ({ from: Uint8Array.from(from), to: Uint8Array.from(to) }),
    });
    const edit = (_, context) => swap(context, { from: heap, to: Uint8Array.of(1, 2) });
    const codec = objectCodec({ changes: [swap] });
    const { journal } = record(edit, codec);
    heap = new Uint8Array(2);
    const { tracker } = load(journal, codec);
    expect([...heap]).to.eql([1, 2]);
    tracker.undo();
    expect([...heap]).to.eql([0, 0]);
    expect(() => record(edit)).to.throw('name its function among the changes');
  });

  it('leaves out another tree of the context, until that is brought in', () => {
    const { root, journal } = record((tree, context) => {
      const other = track(context, { list: [] });
      Tracker.of(context).transact(() => other.list.push(1));
      Tracker.of(context).transact(() => tree.items.push(other));
      Tracker.of(context).transact(() => other.list.push(2));
    });
    expect(dump(load(journal).root)).to.equal(dump(root));
  });
});
