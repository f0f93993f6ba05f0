import { expect } from 'chai';
import * as fc from 'fast-check';
import { checkHistory, historyCommands, snapshotTracked } from '../../lib/fuzz/index.js';
import {
  capture,
  captureProgram,
  Context,
  dump,
  EditError,
  RevertMismatchError,
  runPipeline,
  runPipelineAsync,
  track,
  Tracker,
} from '../../lib/index.js';
import { load } from '../support/ir.js';
import { aGraph, aRawEdit, buildGraph, expectSame, makeRawEdit, picture } from './raw-graphs.js';

describe('capture', () => {
  let context, tracker, events;
  beforeEach(() => {
    context = new Context();
    tracker = new Tracker(context);
    events = [];
    context.changes$.subscribe(({ kind, target }) => events.push(`${kind} ${target}`));
  });
  const reverted = (body) => tracker.transact(body, { keepIf: () => false });

  it('leaves what random raw edits made of a random graph, and undoes, redoes and applies them exactly', async () => {
    const scripts = fc.array(fc.array(aRawEdit, { maxLength: 20 }), { minLength: 1, maxLength: 3 });
    const property = fc.property(aGraph, scripts, (graph, rounds) => {
      const tracker = new Tracker(new Context());
      const nodes = buildGraph(graph);
      const root = [...nodes];
      const states = new Map([[tracker.currentStep, picture(nodes)]]);
      for (const script of rounds) {
        const before = picture(nodes);
        const attempt = tracker.checkpoint();
        const after = capture(tracker.context, root, () => {
          for (const edit of script) makeRawEdit(nodes, edit);
          return picture(nodes);
        });
        expectSame(picture(nodes), after);
        attempt.revert();
        expectSame(picture(nodes), before);
        tracker.transact(() => tracker.apply(attempt.changes));
        expectSame(picture(nodes), after);
        states.set(tracker.currentStep, after);
      }
      for (const [step, state] of [...states, ...[...states].reverse()]) {
        tracker.goTo(step);
        expectSame(picture(nodes), state);
      }
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it('agrees with a model that keeps snapshots, also when captures nest', async () => {
    const property = fc.property(aGraph, historyCommands(aRawEdit), fc.boolean(), (graph, commands, isNested) => {
      const context = new Context();
      const nodes = buildGraph(graph);
      const edit = (each) => {
        const half = () => makeRawEdit(nodes, each);
        const other = () => makeRawEdit(nodes, [each[0], each[2], each[3], each[1]]);
        const nested = () => [other(), capture(context, nodes, half)];
        capture(context, nodes, isNested ? nested : half);
      };
      checkHistory({ context, edit, snapshot: () => ({ text: '', items: picture(nodes) }) }, commands);
    });
    await fc.assert(property, { numRuns: 100 });
  });

  it('reverts and applies random raw edits inside one capture, and undoes all that is left', () => {
    const aScript = fc.array(aRawEdit, { maxLength: 6 });
    const property = fc.property(aGraph, fc.array(fc.tuple(aScript, aScript, fc.boolean())), (graph, rounds) => {
      const tracker = new Tracker(new Context());
      const nodes = buildGraph(graph);
      const original = picture(nodes);
      const outer = tracker.checkpoint();
      const final = capture(tracker.context, nodes, () => {
        for (const [kept, tried, isApplied] of rounds) {
          for (const edit of kept) makeRawEdit(nodes, edit);
          const before = picture(nodes);
          const attempt = tracker.checkpoint();
          for (const edit of tried) makeRawEdit(nodes, edit);
          attempt.revert();
          expectSame(picture(nodes), before);
          if (isApplied) tracker.apply(attempt.changes);
        }
        return picture(nodes);
      });
      outer.accept();
      tracker.undo();
      expectSame(picture(nodes), original);
      tracker.redo();
      expectSame(picture(nodes), final);
    });
    fc.assert(property, { numRuns: 100 });
  });

  it('serves a tracker that is first made inside the body', () => {
    const root = { value: 1 };
    const own = new Context();
    capture(own, root, () => Tracker.of(own).transact(() => root.value++, { keepIf: () => false }));
    expect(root.value).to.equal(1);
  });

  it('returns what the body does', () => {
    const root = {};
    expect(capture(context, root, () => root)).to.equal(root);
  });

  it('emits nothing if the body changes nothing', () => {
    const root = { list: [1, NaN], map: new Map([[1, 2]]) };
    capture(context, root, () => {
      root.list.push(root.list.pop());
      root.map.set(1, 2);
    });
    expect(events).to.eql([]);
  });

  it('gives insertions and removals for splices, and one move for a sort', () => {
    const list = Array.from({ length: 1000 }, (_, at) => at % 100);
    capture(context, list, () => [list.splice(900, 0, 'x'), (list[500] = 'y'), list.splice(3, 40)]);
    capture(context, list, () => list.sort());
    expect(events).to.eql(['insert array', 'set array', 'remove array', 'move array']);
  });

  it('shows listeners each change in its own state, as track would have made it', () => {
    const root = { a: 1, b: { c: 2 } };
    const seen = [];
    context.before$.subscribe(() => seen.push(JSON.stringify(root)));
    context.on('set', ({ node, key, from, to }) => seen.push([node === track(context, root), key, from, to]));
    capture(context, root, () => [(root.a = 5), delete root.b.c]);
    expect(seen).to.eql(['{"a":1,"b":{"c":2}}', [true, 'a', 1, 5], '{"a":5,"b":{"c":2}}']);
  });

  it('takes any depth, any length and a vast sparse array', () => {
    const root = { next: null, long: Array.from({ length: 150_000 }, (_, at) => at), sparse: [] };
    const last = { value: 1 };
    root.next = last;
    for (let depth = 0; depth < 50_000; depth++) root.next = { next: root.next };
    reverted(() => capture(context, root, () => [last.value++, (root.long.length = 1), (root.sparse[4e9] = 1)]));
    expect(last.value).to.equal(1);
    expect(root.long).to.have.length(150_000);
    expect(root.long.at(-1)).to.equal(149_999);
    expect(root.sparse).to.have.length(0);
  });

  function countAndFail(root) {
    root.value++;
    throw new Error('broken');
  }
  const captureLater = (root, body) => capture(context, root, () => Promise.resolve(root).then(body));

  it('records what a body did before it threw', () => {
    const root = { value: 1 };
    expect(() => tracker.transact(() => capture(context, root, () => countAndFail(root)))).to.throw('broken');
    expect(root.value).to.equal(1);
  });

  it('records what a body did before it rejected', async () => {
    const root = { value: 1 };
    const error = await tracker.transactAsync(() => captureLater(root, countAndFail)).catch((thrown) => thrown);
    expect(error.message).to.equal('broken');
    expect(root.value).to.equal(1);
  });

  it('waits for a promise', async () => {
    const root = { value: 1 };
    const result = await tracker.transactAsync(() => captureLater(root, () => root.value++));
    expect(result).to.equal(1);
    expect(root.value).to.equal(2);
    tracker.undo();
    expect(root.value).to.equal(1);
  });

  it('nests, and mixes with track and our IR, with no change recorded twice', () => {
    const ir = load();
    const [root, original] = [{ a: 0, b: 0, c: 0, op: ir.op('unused') }, ir.text()];
    const proxy = track(ir.context, root);
    const checkpoint = ir.tracker.checkpoint();
    capture(ir.context, proxy, () => {
      root.a = 1;
      proxy.b = 1;
      capture(ir.context, root, () => (root.c = 1));
      root.op.erase();
    });
    expect(checkpoint.changes.map(({ key, target }) => key ?? target)).to.eql(['a', 'b', 'c', 'operation']);
    checkpoint.revert();
    expect(root).to.include({ a: 0, b: 0, c: 0 });
    expect(ir.text()).to.equal(original);
  });

  it('redoes a new object that was written both raw and through its proxy', () => {
    const root = {};
    const build = () => [(root.list = []), track(context, root).list.push(1), root.list.unshift(0)];
    tracker.transact(() => capture(context, root, build));
    tracker.undo();
    expect(root).to.eql({});
    tracker.redo();
    expect(root).to.eql({ list: [0, 1] });
  });

  it('takes back only what was written under a checkpoint inside the body', () => {
    const root = { value: 0 };
    capture(context, root, () => {
      root.value = 1;
      reverted(() => capture(context, root, () => (root.value = 2)));
      reverted(() => (root.value = 3));
      expect(root.value).to.equal(1);
    });
    expect(root.value).to.equal(1);
    tracker.undo();
    expect(root.value).to.equal(0);
  });

  it('looks into frozen objects', () => {
    const root = { frozen: Object.freeze({ list: [] }) };
    reverted(() => capture(context, root, () => root.frozen.list.push(1)));
    expect(root.frozen.list).to.eql([]);
  });

  it('does not look into what the options leave out, nor does dump', () => {
    const root = { loc: { line: 1 }, type: { isType: true, uses: 0 } };
    const { loc } = root;
    const options = { ignoreKeys: ['loc'], ignore: (value) => value.isType };
    const before = dump(root, options);
    reverted(() => capture(context, root, () => [loc.line++, (root.loc = null), root.type.uses++], options));
    expect(root.loc).to.equal(loc);
    expect(loc.line).to.equal(2);
    expect(root.type.uses).to.equal(1);
    expect(dump(root, options)).to.equal(before);
  });

  it('takes a number for an index to leave out, as dump does', () => {
    const root = [{ line: 1 }];
    const options = { ignoreKeys: [0] };
    const before = dump(root, options);
    capture(context, root, () => root[0].line++, options);
    expect(events).to.eql([]);
    expect(dump(root, options)).to.equal(before);
  });

  it("records a write once when the tree holds a user's own Proxy of the object", () => {
    const root = { list: [1] };
    root.view = new Proxy(root.list, {});
    reverted(() => capture(context, root, () => root.view.unshift(0)));
    expect(root.list).to.eql([1]);
    expect(events).to.eql(['insert array', 'remove array']);
  });

  it("records an assignment once, and on the object itself, when that holds a user's own Proxy of it", () => {
    const root = { value: 1 };
    root.view = new Proxy(root, { set: () => expect.fail('a trap ran') });
    const program = captureProgram(context, root);
    const pass = { name: 'count', run: () => root.value++ };
    runPipeline(program, [pass, pass]);
    expect(root.value).to.equal(3);
    expect(events).to.eql(['set object', 'set object']);
  });

  it('takes an object with many properties, between two with few', () => {
    const wide = Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`key${at}`, at]));
    const root = [{ a: 1 }, wide, { b: 2 }];
    const before = picture(root);
    reverted(() => capture(context, root, () => [root[0].a++, wide.key2999++, (wide.more = 1), root[2].b++]));
    expectSame(picture(root), before);
    expect(events).to.have.length(8);
  });

  it('takes back the writes to an Error', () => {
    const root = { error: new TypeError('first', { cause: { line: 1 } }) };
    const before = picture(root);
    const { error } = root;
    reverted(() => capture(context, root, () => [(error.message = 'second'), (error.code = 2), error.cause.line++]));
    expectSame(picture(root), before);
  });

  for (const [what, make, write] of [
    ['a Date', () => new Date(NaN), (date) => date.setTime(5)],
    ['a typed array', () => new Float64Array(4).subarray(2), (array) => (array[1] = -0)],
    ['a buffer', () => new ArrayBuffer(4), (buffer) => new DataView(buffer).setInt8(3, 1)],
    ['a transferred array', () => new Int8Array(4), ({ buffer }) => structuredClone(buffer, { transfer: [buffer] })],
  ]) {
    it(`reports a write inside ${what} unless it is left out, and takes back all else`, () => {
      const root = { leaf: make(), other: make(), count: 0 };
      const attempt = (body, options) => reverted(() => capture(context, root, body, options));
      attempt(() => root.count++);
      attempt(() => write(root.other), { ignore: (value) => value === root.other });
      expect(() => attempt(() => [root.count++, write(root.leaf)])).to.throw(EditError, 'a write inside a Date');
      expect(root.count).to.equal(0);
    });
  }

  for (const [what, damage, message, left] of [
    ['freezes an object', Object.freeze, 'frozen or sealed', 2],
    ['seals an object', Object.seal, 'frozen or sealed', 1],
    ['adds a fixed property', (node) => Object.defineProperty(node, 'id', { value: 1 }), "property 'id'", 1],
  ]) {
    it(`reports a body that ${what}, and takes back all else`, () => {
      const root = { node: { value: 1 }, count: 0 };
      const body = () => [root.count++, root.node.value++, damage(root.node)];
      expect(() => tracker.transact(() => capture(context, root, body))).to.throw(EditError, message);
      expect(root.count).to.equal(0);
      expect(root.node.value).to.eql(left);
    });
  }

  it('reports a Proxy that the body revoked, and takes back all else', () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    const root = { proxy, count: 0 };
    const body = () => [root.count++, revoke()];
    expect(() => tracker.transact(() => capture(context, root, body))).to.throw(EditError, 'no longer be read');
    expect(root.count).to.equal(0);
  });

  const neverRun = () => expect.fail('the body ran');
  const MISTAKES = {
    'needs a Context': () => capture({}, {}, neverRun),
    'needs a root': () => capture(context, new Date(), neverRun),
    'needs a function': () => capture(context, {}),
    'ignoreKeys must be a list of keys': () => capture(context, {}, neverRun, { ignoreKeys: 'loc' }),
    'ignore must be a function': () => capture(context, {}, neverRun, { ignore: ['loc'] }),
  };
  for (const [message, call] of Object.entries(MISTAKES))
    it(`refuses a wrong argument before it runs the body: ${message}`, () => expect(call).to.throw(TypeError, message));

  it('refuses a listener before it runs the body', () => {
    context.on('insert', () => capture(context, {}, neverRun));
    expect(() => track(context, []).push(1)).to.throw(EditError, 'from a listener');
  });

  it('lets snapshotTracked read the raw tree', () => {
    const root = { node: { value: 1 } };
    expect(snapshotTracked(root).items).to.have.ordered.members([root, root.node, 1]);
  });

  it('lets dump and checkReverts name a write outside any capture', () => {
    const root = { node: { value: 1 } };
    const checkpoint = new Tracker(new Context(), { checkReverts: () => dump(root) }).checkpoint();
    root.node.value = 2;
    expect(() => checkpoint.revert()).to.throw(RevertMismatchError, '+root.node.value = 2');
  });
});

describe('captureProgram', () => {
  const PASSES = [
    { name: 'grow', run: (root) => root.items.push({ size: 5 }) },
    { name: 'halve', run: (root) => root.items.forEach((item) => (item.size /= 2)) },
    { name: 'renew', run: (root) => (root.items = root.items.map(({ size }) => ({ size: size - 1 }))) },
    { name: 'wait', run: (root) => Promise.resolve().then(() => root.items.pop()) },
    { name: 'guess', run: (root, { speculate }) => speculate('more', () => root.items.push({ size: 1 }) < 0) },
  ];
  const cost = (root) => root.items.reduce((sum, item) => sum + item.size, 0);
  let root, program, looks;
  beforeEach(() => {
    root = { items: [{ size: 9 }, { size: 17 }] };
    looks = 0;
    const ignore = () => void looks++;
    program = captureProgram(new Context(), root, { passes: PASSES, cost, ignore });
  });

  it('tries passes on raw objects, also on those that an earlier pass made', async () => {
    const before = snapshotTracked(root);
    const { failures } = await runPipelineAsync(program, 'try(grow),try(renew),best(grow|halve|renew),guess,wait');
    expect(failures).to.eql([]);
    expect(root.items).to.eql([{ size: 4 }]);
    const tracker = Tracker.of(program.context);
    tracker.goTo(tracker.steps[0]);
    expectSame(snapshotTracked(root).items, before.items);
  });

  it('notes the objects once for a run, however many passes it tries', () => {
    runPipeline(program, 'try(grow),try(grow),revert(grow,grow),try(grow)');
    // It meets the list and its two items, and later the item that the first of two passes has added.
    expect(looks).to.equal(4);
    expect(cost(root)).to.equal(26);
  });

  it('has the root as its one unit if units is undefined', () => {
    const { units } = captureProgram(new Context(), root, { units: undefined });
    expect(units()).to.have.ordered.members([root]);
  });

  it('keeps what was written raw between two runs', () => {
    runPipeline(program, 'try(grow)');
    root.items[0].size = 1;
    runPipeline(program, 'try(grow)');
    expect(cost(root)).to.equal(18);
  });

  it('rolls back a pass that is over the change budget', () => {
    const { failures } = runPipeline(program, 'halve,grow', { changeBudget: 1 });
    expect(failures.map(({ pass }) => pass)).to.eql(['halve']);
    expect(cost(root)).to.equal(31);
  });
});
