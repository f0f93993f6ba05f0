import { expect } from 'chai';
import * as fc from 'fast-check';
import { runInNewContext } from 'node:vm';
import { checkHistory, historyCommands, snapshotTracked } from '../../lib/fuzz/index.js';
import {
  Context,
  defineChange,
  dump,
  EditError,
  RevertMismatchError,
  track,
  Tracker,
  untrack,
} from '../../lib/index.js';
import { load } from '../support/ir.js';

class Node {
  uses = [];
  constructor(name) {
    this.name = name;
  }
  set label(text) {
    this.name = text.toUpperCase();
  }
}

function makeGraph() {
  const nodes = ['a', 'b', 'c', 'd'].map((name) => new Node(name));
  const graph = {
    nodes,
    list: [3, 1, nodes[0], 2],
    record: { p: 1, q: nodes[1], r: 3 },
    map: new Map(nodes.map((each, at) => [each, at])),
    set: new Set([1, nodes[2], NaN, 'x']),
  };
  nodes[0].uses.push(graph, nodes[0]);
  return graph;
}

const item = (graph, pick) => (pick % 2 ? graph.nodes[(pick >> 1) % 4] : [0, 1, NaN, 'x', undefined][(pick >> 1) % 5]);
const key = (pick) => ['p', 'q', 'r', 's', '7', 'toString'][pick % 6];
const EDITS = [
  (g, a, b) => (g.record[key(a)] = item(g, b)),
  (g, a) => delete g.record[key(a)],
  (g, a, b) => (g.nodes[a % 4].label = `n${b % 3}`),
  (g, a, b) => (g.list[a % 8] = item(g, b)),
  (g, a) => delete g.list[a % 8],
  (g, a) => (g.list.length = a % 7),
  (g, a, b) => g.list.push(item(g, a), { fresh: b }),
  (g, a) => g.list[['pop', 'shift', 'reverse'][a % 3]](),
  (g, a) => g.list.unshift(item(g, a)),
  (g, a, b) => g.list.splice((a % 9) - 4, b % 3, ...[item(g, a), item(g, b)].slice(b % 4)),
  (g, a) => g.list.splice(a % 5),
  (g) => g.list.sort((x, y) => String(x?.name ?? x).localeCompare(String(y?.name ?? y))),
  (g, a, b) => (a % 2 ? g.list.fill(item(g, b), 1, 3) : g.list.copyWithin(0, b % 4)),
  (g, a, b) => g.map.set(item(g, a), item(g, b)),
  (g, a) => g.set.add(item(g, a)),
  (g, a, b) => (b % 2 ? g.map : g.set).delete(item(g, a)),
  (g, a) => (a % 2 ? g.map : g.set).clear(),
  (g, a) => [
    g.list.indexOf(item(g, a)),
    g.list.includes(item(g, a)),
    g.map.get(item(g, a)),
    g.set.has(item(g, a)),
    [...g.map],
    g.list.map(String),
  ],
];
const anEdit = fc.tuple(fc.nat(EDITS.length - 1), fc.nat(99), fc.nat(99));
const make = (graph, [kind, a, b]) => EDITS[kind](graph, a, b);

describe('track', () => {
  let context, tracker, raw, graph, events;
  beforeEach(() => {
    context = new Context();
    tracker = new Tracker(context);
    graph = track(context, (raw = makeGraph()));
    events = [];
    context.changes$.subscribe(({ kind, target }) => events.push(`${kind} ${target}`));
  });

  it('behaves as the plain objects do', async () => {
    const property = fc.property(fc.array(anEdit, { maxLength: 30 }), (script) => {
      const [plain, tracked] = [makeGraph(), track(new Context(), makeGraph())];
      const picture = (value) => dump(track(new Context(), { value: [value].flat(3).map(untrack) }));
      for (const edit of script) expect(picture(make(tracked, edit))).to.equal(picture(make(plain, edit)));
      expect(dump(tracked)).to.equal(dump(track(new Context(), plain)));
    });
    await fc.assert(property, { numRuns: 200 });
  });

  it('agrees with a model that keeps snapshots, over checkpoints, undos, redos and jumps', async () => {
    const property = fc.property(historyCommands(anEdit), (commands) => {
      const context = new Context();
      const tracked = track(context, makeGraph());
      checkHistory(
        { context, edit: (edit) => make(tracked, edit), snapshot: () => snapshotTracked(tracked) },
        commands,
      );
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it('makes a splice or a sort of a long array one event', () => {
    const long = track(context, [...Array(1000).keys()]);
    long.splice(1, 500);
    long.unshift(7, 8);
    long.sort((left, right) => right - left);
    expect(events).to.eql(['remove array', 'insert array', 'move array']);
  });

  it('emits nothing for a write that changes nothing', () => {
    graph.list.sort(() => 0);
    graph.list[0] = 3;
    graph.record.q = raw.nodes[1];
    graph.set.add(NaN);
    expect(events).to.eql([]);
  });

  it('names the node, the key and both values in an event', () => {
    let seen;
    context.on('set', (change) => (seen = change));
    graph.map.set(graph.nodes[1], graph.nodes[2]);
    expect(seen.node).to.equal(graph.map);
    expect(seen.key).to.equal(graph.nodes[1]);
    expect(seen.from).to.equal(1);
    expect(seen.to).to.equal(graph.nodes[2]);
  });

  it('has one proxy for each object', () => {
    expect(track(context, graph)).to.equal(graph);
    expect(track(context, raw)).to.equal(graph);
    expect(untrack(graph)).to.equal(raw);
  });

  it('works in a constructor', () => {
    class Tracked {
      constructor() {
        return track(context, this);
      }
    }
    class Instruction extends Tracked {
      operands = [];
    }
    const made = new Instruction();
    tracker.transact(() => made.operands.push(1), { keepIf: () => false });
    expect(made.operands).to.eql([]);
  });

  it('finds proxies that raw objects hold', () => {
    const held = track(context, {});
    const { list, index } = track(context, { list: [held], index: new Map([[held, 1]]) });
    expect(list[0]).to.equal(held);
    expect(list.indexOf(untrack(held))).to.equal(0);
    expect(index.get(held)).to.equal(1);
    index.set(untrack(held), 2);
    expect(index.size).to.equal(1);
  });

  it('leaves frozen, ignored, built-in and fixed objects as they are', () => {
    class Secret {
      #value = 1;
      read = () => this.#value;
    }
    const leaves = {
      frozen: Object.freeze({ inner: {} }),
      secret: new Secret(),
      date: new Date(),
      bytes: new Uint8Array(1),
      url: new URL('file:///'),
      iterator: [].values(),
      foreignDate: runInNewContext('new Date()'),
      context,
    };
    const holder = track(context, Object.defineProperty({ ...leaves }, 'fixed', { value: raw }), {
      ignore: (value) => value instanceof Secret,
    });
    for (const [name, leaf] of Object.entries({ ...leaves, fixed: raw })) expect(holder[name], name).to.equal(leaf);
  });

  const REFUSALS = {
    'to freeze an object': [() => Object.freeze(graph.record), 'could not be taken back'],
    'a hidden property': [() => Object.defineProperty(graph, 'hidden', { value: 1 }), 'read-only'],
    'a proxy of another context': [() => graph.list.push(track(new Context(), {})), 'another context'],
  };
  for (const [what, [edit, message]] of Object.entries(REFUSALS)) {
    it(`refuses ${what}`, () => {
      expect(edit).to.throw(EditError, message);
      expect(events).to.eql([]);
    });
  }

  it('refuses an edit from a listener', () => {
    context.on('insert', () => graph.list.pop());
    expect(() => graph.set.add(5)).to.throw(EditError, 'from a listener');
    expect(events).to.eql(['insert set']);
  });

  it('names a write that bypassed the proxy', () => {
    tracker.dispose();
    const checkpoint = new Tracker(context, { checkReverts: () => dump(graph) }).checkpoint();
    raw.nodes[3].name = 'sneaky';
    expect(() => checkpoint.revert()).to.throw(RevertMismatchError, '+root.nodes[3].name = "sneaky"');
  });

  it('reverts a side table together with our IR', () => {
    const ir = load();
    const notes = track(ir.context, new Map([[ir.op('unused'), { value: ir.value('x') }]]));
    const edit = () => (notes.delete(ir.op('unused')), ir.op('unused').erase());
    expect(ir.roundTrip(edit)).not.to.include('unused');
    ir.tracker.undo();
    expect([...notes.keys()]).to.have.ordered.members([ir.op('unused')]);
    expect(notes.get(ir.op('unused')).value).to.equal(ir.value('x'));
  });

  describe('with a change of your own, for state that no proxy sees', () => {
    let heap, checkpoint;
    const poke = defineChange({
      kind: 'set',
      target: 'heap',
      apply: ({ at, to }) => void (heap[at] = to),
      inverse: ({ at, from, to }) => ({ at, from: to, to: from }),
      fits: ({ at, from }) => heap[at] === from,
    });
    beforeEach(() => {
      heap = new Uint8Array(4);
      checkpoint = tracker.checkpoint();
      poke(context, { at: 1, from: 0, to: 9 });
    });

    it('reverts it', () => {
      checkpoint.revert();
      expect(heap[1]).to.equal(0);
      expect(events).to.eql(['set heap', 'set heap']);
    });

    it('applies it again only where it fits', () => {
      checkpoint.revert();
      tracker.apply(checkpoint.changes);
      expect(heap[1]).to.equal(9);
      expect(() => tracker.apply(checkpoint.changes)).to.throw(EditError, 'set heap');
    });

    it('undoes and redoes it', () => {
      checkpoint.accept();
      tracker.undo();
      expect(heap[1]).to.equal(0);
      tracker.redo();
      expect(heap[1]).to.equal(9);
    });
  });

  for (const [kind, collection] of [
    ['Set', () => new Set([1, 2, 3, 4])],
    ['Map', () => new Map([1, 2, 3, 4].map((each) => [each, 0]))],
  ]) {
    it(`lets a loop over a ${kind} go on as if a reverted deletion had not happened`, () => {
      const [tracked, seen] = [track(context, collection()), []];
      for (const each of tracked.keys()) {
        if (seen.push(each) > 20) break;
        tracker.transact(() => (tracked.delete(each), tracked.delete(3)), { keepIf: () => false });
      }
      expect(seen).to.eql([1, 2, 3, 4]);
      expect([...tracked.keys()]).to.eql([1, 2, 3, 4]);
    });
  }

  it('does not take an object that inherits from a proxy for that proxy', () => {
    const scope = Object.create(graph.record);
    scope.p = 'shadowed';
    expect(untrack(scope)).to.equal(scope);
    expect(scope.p).to.equal('shadowed');
    expect(graph.record.p).to.equal(1);
    expect(events).to.eql([]);
  });

  for (const [what, make, edit] of [
    ['a descriptor', () => ({ node: {} }), (it) => (Object.getOwnPropertyDescriptor(it, 'node').value.a = 1)],
    ["an item's descriptor", () => [{}], (it) => (Object.getOwnPropertyDescriptors(it)[0].value.a = 1)],
    ['an own key __proto__', () => JSON.parse('{"__proto__":{}}'), (it) => (it.__proto__.a = 1)],
    ['a tagged prototype', () => [Object.create({ [Symbol.toStringTag]: 'Node' })], (it) => (it[0].a = 1)],
    ['a Map of another realm', () => runInNewContext('[new Map([[1, {}]])]'), ([it]) => ([...it][0][1].a = it.size)],
    ['a Set of another realm', () => runInNewContext('[new Set([1, 2])]'), ([it]) => it.delete(1)],
    ['an array of another realm', () => runInNewContext('[1, 2, 3]'), (it) => it.shift()],
    [
      'a tagged class of another realm',
      () => runInNewContext('[new (class { get [Symbol.toStringTag]() { return "Node" } })]'),
      (it) => (it[0].a = 1),
    ],
  ]) {
    it(`makes one change of a write through ${what}`, () => {
      const root = make();
      const before = dump(root);
      edit(track(context, root));
      expect(events).to.have.length(1);
      expect(dump(root)).not.to.equal(before);
      tracker.undo();
      expect(dump(root)).to.equal(before);
    });
  }

  it('dumps what a frozen object holds, since writes there go unseen', () => {
    const root = track(context, { frozen: Object.freeze({ list: [1] }) });
    const before = dump(root);
    root.frozen.list.push(2);
    expect(dump(root)).not.to.equal(before);
  });
});
