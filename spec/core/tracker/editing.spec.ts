import { expect } from 'chai';
import { Context, runPipeline, track, Tracker, TrackerError, undoOnly } from '../../../lib/index.js';
import { asProgram } from '../../../lib/llvm/index.js';
import { load, LOOP } from '../../support/ir.js';

function editor() {
  const context = new Context();
  const tracker = Tracker.of(context);
  const root = track(context, { text: '', list: [] });
  const type = (key, options) =>
    tracker.transact(() => (root.text += key), { label: 'typing', mergeWithin: Infinity, ...options });
  return { context, tracker, root, type };
}

describe('status$', () => {
  it('says at once, and after each move of history, what can be done', () => {
    const { context, tracker, root, type } = editor();
    const seen = [];
    tracker.status$.subscribe(({ canUndo, canRedo }) => seen.push(`${canUndo ? 'undo' : ''}/${canRedo ? 'redo' : ''}`));
    type('a');
    type('b');
    tracker.undo();
    root.text = 'loose';
    tracker.clearHistory();
    type('c');
    Tracker.of(context, { historyLimit: 0 });
    expect(seen).to.eql(['/', 'undo/', '/redo', 'undo/', '/', 'undo/', '/']);
  });

  it('says that nothing can be done while a transaction waits', async () => {
    const { tracker, root, type } = editor();
    let status;
    tracker.status$.subscribe((latest) => (status = latest));
    type('a');
    await tracker.transactAsync(async () => {
      root.text = 'b';
      await undefined;
      expect(status.canUndo).to.equal(false);
    });
    expect(status.canUndo).to.equal(true);
  });
});

describe('mergeWithin', () => {
  it('joins quick edits into one step', () => {
    const { tracker, root, type } = editor();
    for (const key of 'abc') type(key);
    tracker.undo();
    expect([root.text, tracker.canUndo]).to.eql(['', false]);
    tracker.redo();
    expect(root.text).to.equal('abc');
  });

  it('joins edits within a finite time', () => {
    const { tracker, root, type } = editor();
    for (const key of 'ab') type(key, { mergeWithin: 3_600_000 });
    tracker.undo();
    expect(root.text).to.equal('');
  });

  for (const [what, interrupt] of Object.entries({
    'was reverted': ({ type }) => type('x', { keepIf: () => false }),
    'changed nothing': ({ type }) => type(''),
  })) {
    it(`takes no transaction that ${what} for the start of a merge`, () => {
      const open = editor();
      open.type('a', { mergeWithin: undefined });
      interrupt(open);
      open.type('b');
      open.tracker.undo();
      expect(open.root.text).to.equal('a');
    });
  }

  const BREAKS = {
    'the time has passed': ({ type }) => type('b', { mergeWithin: 0 }),
    'the label differs': ({ type }) => type('b', { label: 'paste' }),
    'there was an undo': ({ tracker, type }) => [tracker.undo(), tracker.redo(), type('b')],
  };
  for (const [reason, more] of Object.entries(BREAKS)) {
    it(`starts a new step if ${reason}`, () => {
      const open = editor();
      open.type('a');
      more(open);
      open.tracker.undo();
      expect(open.root.text).to.equal('a');
    });
  }
});

it('a pipeline inside a transaction is one step', () => {
  const { module, tracker, text } = load();
  tracker.transact(() => runPipeline(asProgram(module), 'dce,simplifycfg'), { label: 'optimise' });
  expect(tracker.steps.map(({ label }) => label)).to.eql([undefined, 'optimise']);
  tracker.undo();
  expect(text()).to.equal(LOOP);
});

describe('undoOnly', () => {
  function stepsOf(tracker, edits) {
    for (const [label, edit] of Object.entries(edits)) tracker.transact(edit, { label });
    return tracker.steps.slice(1);
  }

  it('leaves the later steps, and can itself be undone', () => {
    const { module, tracker, op, value, text } = load();
    const [erase] = stepsOf(tracker, { erase: () => op('unused').erase(), rename: () => value('i').setName('index') });
    const before = text();
    undoOnly(module, erase);
    expect(text()).to.equal(LOOP.replace(/%i\b/g, '%index'));
    tracker.undo();
    expect(text()).to.equal(before);
  });

  it('names a later step that uses what the step made', () => {
    const { module, tracker, op, text } = load();
    const copy = op('x').clone();
    const [add, use] = stepsOf(tracker, {
      add: () => copy.insertAfter(op('x')),
      use: () => op('z').setOperand(0, copy.result),
    });
    const before = text();
    expect(() => undoOnly(module, add))
      .to.throw(TrackerError, '(use) depends on it')
      .that.includes({ code: 'depended-on', step: use });
    expect(text()).to.equal(before);
  });

  it('names a later step that overwrote it', () => {
    const { tracker, root } = editor();
    const [first] = stepsOf(tracker, {
      first: () => (root.text = 'a'),
      other: () => root.list.push(1),
      second: () => (root.text = 'b'),
    });
    expect(() => undoOnly(root, first)).to.throw('step 3 (second) depends on it');
    expect(root).to.eql({ text: 'b', list: [1] });
  });

  it('refuses a step that is not in place', () => {
    const { tracker, root, type } = editor();
    type('a');
    tracker.undo();
    expect(() => undoOnly(root, tracker.steps[1])).to.throw(TrackerError, 'not in place');
  });
});
