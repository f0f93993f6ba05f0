/* Objects of other libraries: proxies, and state that is kept out of sight. */
import { expect } from 'chai';
import { transformSync } from 'esbuild';
import {
  capture,
  captureProgram,
  Context,
  EditError,
  PipelineError,
  runPipeline,
  track,
  Tracker,
} from '../../lib/index.js';

function captured(root, body, options?) {
  const context = new Context();
  const tracker = Tracker.of(context);
  tracker.transact(() => capture(context, root, body, options));
  return tracker;
}

/** A Proxy that shows a list of pairs as its properties, and writes through to it. */
function viewOf(pairs, traps = {}) {
  const find = (key) => pairs.find(({ name }) => name === key);
  function put(name, value) {
    if (find(name)) find(name).value = value;
    else pairs.push({ name, value });
    return true;
  }
  return new Proxy(
    {},
    {
      ownKeys: () => pairs.map(({ name }) => name),
      has: (_, key) => find(key) !== undefined,
      get: (_, key) => find(key.toLowerCase())?.value,
      getOwnPropertyDescriptor: (_, key) =>
        find(key) && { value: find(key).value, writable: true, enumerable: true, configurable: true },
      set: (_, key, value) => put(key, value),
      defineProperty: (_, key, { value }) => put(key, value),
      deleteProperty: (_, key) => pairs.splice(pairs.indexOf(find(key)), 1).length > 0,
      ...traps,
    },
  );
}
const pairsOf = (...names) => names.map((name) => ({ name, value: 1 }));
const READ_ONLY = { set: () => false, defineProperty: () => false, deleteProperty: () => false };

describe("capture, with another library's Proxy", () => {
  for (const order of ['view,pairs', 'pairs,view']) {
    const rootOf = (parts) => Object.fromEntries(order.split(',').map((key) => [key, parts[key]]));

    it(`takes back a write through a view by restoring the very objects behind it, as ${order}`, () => {
      const pairs = pairsOf('a', 'b');
      const [, second] = pairs;
      const view = viewOf(pairs);
      const tracker = captured(rootOf({ view, pairs }), () => delete Object.assign(view, { c: 2 }).b);
      expect({ ...view }).to.eql({ a: 1, c: 2 });
      tracker.undo();
      expect(pairs).to.eql(pairsOf('a', 'b'));
      expect(pairs[1]).to.equal(second);
    });

    it(`does not write to a read-only view, as ${order}`, () => {
      const pairs = pairsOf('a');
      const view = viewOf(pairs, READ_ONLY);
      captured(rootOf({ view, pairs }), () => pairs.pop()).undo();
      expect({ ...view }).to.eql({ a: 1 });
    });
  }

  it('takes back through the Proxy what is hidden behind it', () => {
    const view = viewOf(pairsOf('a'));
    const tracker = captured({ view }, () => Object.assign(view, { a: 2, b: 3 }));
    tracker.undo();
    expect({ ...view }).to.eql({ a: 1 });
    tracker.redo();
    expect({ ...view }).to.eql({ a: 2, b: 3 });
  });

  it('follows a view through the reverts of a pipeline', () => {
    const pairs = pairsOf('a');
    const root = { view: viewOf(pairs), pairs };
    const passes = [...'bc'].map((name) => ({ name, run: ({ view }) => (view[name] = 1) }));
    const { failures } = runPipeline(captureProgram(new Context(), root, { passes }), 'revert(b),c,revert(b)');
    expect(failures).to.eql([]);
    expect(pairs).to.eql(pairsOf('a', 'c'));
  });

  it('reports hidden state that the Proxy will not give back, and leaves it as the body did', () => {
    const pairs = pairsOf('a');
    const view = viewOf(pairs, READ_ONLY);
    expect(() => captured({ view }, () => pairs.pop())).to.throw(EditError, 'hidden behind a Proxy');
    expect(pairs).to.eql([]);
  });

  it('reports a Proxy whose writes have effects elsewhere, and records those once', () => {
    const log = [];
    const view = new Proxy({ a: 1 }, { set: (target, key, value) => log.push(key) && Reflect.set(target, key, value) });
    expect(() => capture(new Context(), { view, log }, () => (view.a = 2))).to.throw(
      EditError,
      'hidden behind a Proxy',
    );
    expect(view.a).to.equal(2);
    expect(log).to.eql(['a']);
  });
});

describe("track, with another library's Proxy", () => {
  it('runs no trap of its own accord', () => {
    const fail = () => expect.fail('a trap ran');
    const foreign = new Proxy(new (class Node {})(), { get: fail, has: fail });
    const root = track(new Context(), { held: null });
    root.held = foreign;
    expect(typeof root.held).to.equal('object');
  });

  it('takes back an assignment, though the trap writes where no proxy of ours is', () => {
    const context = new Context();
    const pairs = pairsOf('a');
    const root = track(context, { view: viewOf(pairs) });
    Tracker.of(context).transact(() => Object.assign(root.view, { a: 2, b: 3 }), { keepIf: () => false });
    expect(pairs).to.eql(pairsOf('a'));
  });
});

describe('track, with a WeakMap and a WeakSet', () => {
  it('takes back their entries', () => {
    const context = new Context();
    const root = track(context, { old: {}, fresh: {}, types: new WeakMap(), seen: new WeakSet() });
    const { old, fresh, types, seen } = root;
    types.set(old, 'i8');
    const checkpoint = Tracker.of(context).checkpoint();
    types.set(fresh, 'i16').delete(old);
    capture(context, {}, () => seen.add(old));
    checkpoint.revert();
    expect(types.get(old)).to.equal('i8');
    expect(types.has(fresh)).to.equal(false);
    expect(seen.has(old)).to.equal(false);
  });
});

describe('capture, with state that it cannot see', () => {
  const instanceOf = (source, target = 'esnext') =>
    new Function(`${transformSync(source, { target }).code}; return new Name()`)();
  const HIDDEN = {
    'a private field': () => instanceOf('class Name { #text = 1 }'),
    'an inherited private field': () => instanceOf('class Base { #text } class Name extends Base {}'),
    'a private field of a Map': () => instanceOf('class Name extends Map { #text }'),
    'a private field that a compiler has lowered': () =>
      instanceOf('class Name { #text; rename(text) { this.#text = text } }', 'es2020'),
    'a private field of a class whose name is a method': () =>
      instanceOf('class Name {} Name = class extends Name { #text; static name() {} }'),
    'a WeakMap': () => instanceOf('class Name extends WeakMap {}'),
    'a Proxy of a Map': () => new Proxy(instanceOf('class Name extends Map {}'), {}),
  };
  for (const [title, make] of Object.entries(HIDDEN)) {
    it(`refuses ${title} before the body runs, and names the class and the remedy`, () => {
      const body = () => expect.fail('the body ran');
      expect(() => captured({ nodes: [make()] }, body)).to.throw(EditError, /class Name.*ignore/);
    });
  }

  const HARMLESS = {
    'a private method': 'class Name { #help() {} run() { this.#help() } }',
    'a static private field': 'class Name { static #count = 0; id = Name.#count++ }',
    'a # in a string or a pattern': 'class Name { color = "#fff"; pattern = /#a/; text = `#b` }',
    'an inner class with a private field': 'class Name { make() { return class { #x } } }',
  };
  for (const [title, source] of Object.entries(HARMLESS)) {
    it(`accepts ${title}`, () => {
      const node = instanceOf(source);
      captured({ node }, () => (node.added = 1)).undo();
      expect(node).not.to.have.property('added');
    });
  }

  it('goes on once that is left out', () => {
    const root = { cache: new WeakMap(), count: 0 };
    captured(root, () => root.count++, { ignore: (value) => value instanceof WeakMap }).undo();
    expect(root.count).to.equal(0);
  });

  it('ends a pipeline once a pass has brought such an object in', () => {
    const passes = [{ name: 'add', run: (root) => (root.cache = new WeakMap()) }];
    const program = captureProgram(new Context(), {}, { passes });
    expect(() => runPipeline(program, 'add,add')).to.throw(PipelineError, 'class WeakMap');
  });

  it('refuses a checkpoint within the body, once that has brought such an object in', () => {
    const context = new Context();
    const root = {};
    function body() {
      root.cache = new WeakMap();
      Tracker.of(context).checkpoint();
    }
    expect(() => capture(context, root, body)).to.throw(EditError, 'class WeakMap');
  });

  it('takes back the own properties of a Date', () => {
    const root = { day: Object.assign(new Date(0), { events: [] }) };
    captured(root, () => root.day.events.push(1)).undo();
    expect(root.day.events).to.eql([]);
  });

  it('takes back the place of a RegExp', () => {
    const root = { word: /a/g };
    captured(root, () => root.word.test('aa')).undo();
    expect(root.word.lastIndex).to.equal(0);
  });

  it('reports a write to a URL', () => {
    const root = { url: new URL('file:///a') };
    expect(() => captured(root, () => (root.url.pathname = '/b'))).to.throw(EditError, 'a URL');
  });
});
