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
    const property = fc.property(aGraph, scripts, (graph, steps) => {
      const tracker = new Tracker(new Context());
      const nodes = buildGraph(graph);
      const root = [...nodes];
      const states = new Map([[tracker.currentStep, picture(nodes)]]);
      for (const script of steps) {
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

  it('returns what the body does, and emits nothing if that changes nothing', () => {
    const root = { list: [1, NaN], map: new Map([[1, 2]]) };
    const result = capture(context, root, () => {
      root.list.push(root.list.pop());
      root.map.set(1, 2);
      return root;
    });
    expect([result, events]).to.have.deep.ordered.members([root, []]);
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
    expect([last.value, root.long.length, root.long.at(-1), root.sparse.length]).to.eql([1, 150_000, 149_999, 0]);
  });

  it('records what a body did before it threw or rejected, and waits for a promise', async () => {
    const root = { value: 1 };
    const fail = () => {
      root.value++;
      throw new Error('broken');
    };
    const later = (body) => () => capture(context, root, () => Promise.resolve().then(body));
    expect(() => tracker.transact(() => capture(context, root, fail))).to.throw('broken');
    expect(await tracker.transactAsync(later(fail)).catch((error) => error.message)).to.equal('broken');
    expect(await tracker.transactAsync(later(() => root.value++))).to.equal(1);
    expect([root.value, tracker.undo(), root.value]).to.eql([2, true, 1]);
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
    expect([root.a, root.b, root.c, ir.text()]).to.eql([0, 0, 0, original]);
  });

  it('redoes a new object that was written both raw and through its proxy', () => {
    const root = {};
    const build = () => [(root.list = []), track(context, root).list.push(1), root.list.unshift(0)];
    tracker.transact(() => capture(context, root, build));
    expect([tracker.undo(), { ...root }, tracker.redo(), root]).to.eql([true, {}, true, { list: [0, 1] }]);
  });

  it('takes back only what was written under a checkpoint inside the body', () => {
    const root = { value: 0 };
    capture(context, root, () => {
      root.value = 1;
      reverted(() => capture(context, root, () => (root.value = 2)));
      reverted(() => (root.value = 3));
      expect(root.value).to.equal(1);
    });
    expect([root.value, tracker.undo(), root.value]).to.eql([1, true, 0]);
  });

  it('looks into frozen objects, and not into what the options leave out', () => {
    const root = { frozen: Object.freeze({ list: [] }), loc: { line: 1 }, type: { isType: true, uses: 0 } };
    const { loc } = root;
    const options = { ignoreKeys: ['loc'], ignore: (value) => value.isType };
    const before = dump(root, options);
    const body = () => [root.frozen.list.push(1), loc.line++, (root.loc = null), root.type.uses++];
    reverted(() => capture(context, root, body, options));
    expect([root.frozen.list, root.loc === loc, loc.line, root.type.uses]).to.eql([[], true, 2, 1]);
    expect(dump(root, options)).to.equal(before);
  });

  it("records a write once when the tree holds a user's own Proxy of the object", () => {
    const root = { list: [1] };
    root.view = new Proxy(root.list, {});
    reverted(() => capture(context, root, () => root.view.unshift(0)));
    expect([root.list, events]).to.eql([[1], ['insert array', 'remove array']]);
  });

  it("records an assignment once, and on the object itself, when that holds a user's own Proxy of it", () => {
    const root = { value: 1 };
    root.view = new Proxy(root, { set: () => expect.fail('a trap ran') });
    const program = captureProgram(context, root);
    const pass = { name: 'count', run: () => root.value++ };
    runPipeline(program, [pass, pass]);
    expect([root.value, events]).to.eql([3, ['set object', 'set object']]);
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
      expect([root.count, root.node.value]).to.eql([0, left]);
    });
  }

  it('reports a Proxy that the body revoked, and takes back all else', () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    const root = { proxy, count: 0 };
    const body = () => [root.count++, revoke()];
    expect(() => tracker.transact(() => capture(context, root, body))).to.throw(EditError, 'no longer be read');
    expect(root.count).to.equal(0);
  });

  it('refuses wrong arguments, and a listener, before it runs the body', () => {
    const body = () => expect.fail('the body ran');
    expect(() => capture({}, {}, body)).to.throw(TypeError, 'needs a Context');
    expect(() => capture(context, new Date(), body)).to.throw(TypeError, 'needs a root');
    expect(() => capture(context, {})).to.throw(TypeError, 'needs a function');
    expect(() => capture(context, {}, body, { ignoreKeys: 'loc' })).to.throw(TypeError, 'a list of keys');
    expect(() => capture(context, {}, body, { ignore: ['loc'] })).to.throw(TypeError, 'must be a function');
    context.on('insert', () => capture(context, {}, body));
    expect(() => track(context, []).push(1)).to.throw(EditError, 'from a listener');
  });

  it('lets dump, snapshotTracked and checkReverts read the raw tree', () => {
    const root = { node: { value: 1 } };
    expect(snapshotTracked(root).items).to.have.ordered.members([root, root.node, 1]);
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
    expect([failures, root.items]).to.eql([[], [{ size: 4 }]]);
    const tracker = Tracker.of(program.context);
    tracker.goTo(tracker.steps[0]);
    expectSame(snapshotTracked(root).items, before.items);
  });

  it('notes the objects once for a run, however many passes it tries', () => {
    runPipeline(program, 'try(grow),try(grow),revert(grow,grow),try(grow)');
    // It meets the list and its two items, and later the item that the first of two passes has added.
    expect([looks, cost(root)]).to.eql([4, 26]);
  });

  it('keeps what was written raw between two runs', () => {
    runPipeline(program, 'try(grow)');
    root.items[0].size = 1;
    runPipeline(program, 'try(grow)');
    expect(cost(root)).to.equal(18);
  });

  it('rolls back a pass that is over the change budget', () => {
    const { failures } = runPipeline(program, 'halve,grow', { changeBudget: 1 });
    expect([failures.map(({ pass }) => pass), cost(root)]).to.eql([['halve'], 31]);
  });
});
