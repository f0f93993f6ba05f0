import { expect } from 'chai';
import { Context, RevertMismatchError, track, Tracker, TrackerError, untrack } from '../../../lib/index.js';

describe('a tracker of a list', () => {
  let context, tracker, list;
  function start(options?) {
    context = new Context();
    tracker = new Tracker(context, options);
    list = track(context, []);
  }
  beforeEach(() => start());

  const add = (item) => tracker.transact(() => list.push(item), { label: item, metadata: { unit: item } });
  const step = (items) => (tracker.transact(() => [...items].forEach(add), { label: items }), tracker.currentStep);
  const itemsOf = ({ changes }) => changes.flatMap((change) => change.to).join('');
  const visit = (target) => (tracker.goTo(target), list.join(''));
  const labels = (items = tracker.steps.slice(1)) => items.map((each) => each.label);
  const expectRefused = (call, code, message) =>
    expect(call).to.throw(TrackerError).that.includes({ name: 'TrackerError', code, message });

  describe('has steps', () => {
    it('that are numbered as they are made, and hand out copies of their lists', () => {
      const steps = [tracker.currentStep, step('a'), step('b')];
      for (const name of ['changes', 'children', 'positions']) steps[1][name].pop();
      expect(steps.map((each) => [each.id, each.changeCount, each.children.length, each.positions.length])).to.eql([
        [0, 0, 1, 0],
        [1, 1, 1, 1],
        [2, 1, 0, 1],
      ]);
    });

    it('with a position for each accepted inner checkpoint that has a label and a change', () => {
      const outer = tracker.checkpoint();
      add('a');
      tracker.transact(() => list.push('b'));
      tracker.transact(() => {}, { label: 'empty' });
      const reverted = tracker.checkpoint('reverted');
      add('x');
      reverted.revert();
      const inner = tracker.checkpoint('cd');
      ['c', 'd'].forEach(add);
      inner.accept();
      add('e');
      const spansOf = (holder) => holder.spans.map(({ label, start, end }) => `${label} ${start}-${end}`);
      expect([spansOf(inner), spansOf(reverted), itemsOf(reverted)]).to.eql([['c 0-1', 'd 1-2', 'cd 0-2'], [], 'x']);
      outer.accept();
      const { currentStep } = tracker;
      expect(currentStep.positions.map(itemsOf)).to.eql(['a', 'c', 'd', 'cd', 'e']);
      expect(currentStep.positions[1]).to.deep.include({ step: currentStep, metadata: { unit: 'c' } });
      for (const holder of [outer, currentStep])
        expect(spansOf(holder)).to.eql(['a 0-1', 'c 2-3', 'd 3-4', 'cd 2-4', 'e 4-5']);
    });

    it('that split where a branch starts, more than once', () => {
      const tail = step('abcd');
      const [a, b, c, d] = tail.positions;
      tracker.goTo(a);
      const first = step('x');
      tracker.goTo(c);
      const second = step('y');
      const [head, middle] = [first.parent, second.parent];
      expect([head, middle, tail].map(itemsOf)).to.eql(['a', 'bc', 'd']);
      expect([head, middle, tail].map((each) => labels(each.positions))).to.eql([['a'], ['b', 'c'], ['d']]);
      expect([a, b, c, d].map(itemsOf)).to.eql(['a', 'b', 'c', 'd']);
      expect([...head.children, ...middle.children, b.step]).to.have.ordered.members([
        middle,
        first,
        tail,
        second,
        middle,
      ]);
      expect([tracker.steps.map((each) => each.id), head.label]).to.eql([[0, 1, 2, 3, 4, 5], 'abcd']);
      expect([b, tail, first, second].map(visit)).to.eql(['ab', 'abcd', 'ax', 'abcy']);
    });

    it('of which redo follows those that were visited last', () => {
      const [root, left] = [tracker.currentStep, step('ab')];
      expect([tracker.canUndo, tracker.canRedo]).to.eql([true, false]);
      tracker.undo();
      step('c');
      tracker.goTo(left.positions[0]);
      tracker.goTo(root);
      expect([tracker.canUndo, tracker.canRedo, tracker.redo(), list.join('')]).to.eql([false, true, true, 'ab']);
      tracker.goTo(left.positions[0]);
      tracker.checkpoint();
      expect([tracker.canUndo, tracker.canRedo]).to.eql([false, false]);
    });

    it('of which a jump tells only as far as it changes them', () => {
      const [first, second] = [step('ab'), step('cd')];
      const heard = [];
      tracker.events$.subscribe((event) => heard.push(`${event.kind} ${event.step.label}`));
      [second, first, first.positions[0], second.positions[0]].forEach(visit);
      expect(heard).to.eql(['undo cd', 'undo ab', 'redo ab', 'redo cd']);
    });

    it('for loose edits, which a checkpoint or a move closes', () => {
      list.push('a');
      tracker.checkpoint().revert();
      list.push('b');
      tracker.redo();
      list.push('c');
      const held = tracker.steps.at(-1);
      list.push('d');
      expect([tracker.steps.map(itemsOf), itemsOf(held), held.changeCount]).to.eql([['', 'a', 'b', 'cd'], 'c', 1]);
      expect([tracker.undo(), tracker.redo(), list.join('')]).to.eql([true, true, 'abcd']);
    });

    it('that it can look back on from inside one', () => {
      const [first, second] = [step('a'), step('bc')];
      tracker.goTo(second.positions[0]);
      const changes = [...first.changes, second.changes[0]];
      expect(tracker.lookBack(changes, () => list.length)).to.equal(0);
      for (const wrong of [second.changes, [changes[0], ...changes], [undefined, ...changes]]) {
        expect(() => tracker.lookBack(wrong, () => {}))
          .to.throw('not the latest')
          .with.property('code', 'conflict');
      }
    });
  });

  describe('forgets', () => {
    const expectReleased = (dropped) =>
      expect([dropped.parent, dropped.children, dropped.changes, dropped.positions]).to.eql([null, [], [], []]);

    it('an abandoned branch tip by tip, and then the oldest step', () => {
      start({ historyLimit: 3 });
      const [root, , tip] = [tracker.currentStep, step('x'), step('y')];
      tracker.goTo(root);
      const [first] = [step('a'), step('b')];
      expect([labels(), visit(tracker.steps[1]), tracker.canRedo]).to.eql([['x', 'a', 'b'], 'x', false]);
      expectReleased(tip);
      tracker.goTo(tracker.steps[3]);
      ['c', 'd'].forEach(step);
      expectReleased(root);
      expect([labels(), first.parent, first.changes, first.positions, visit(first)]).to.eql([
        ['b', 'c', 'd'],
        null,
        [],
        [],
        'a',
      ]);
      expectRefused(
        () => tracker.goTo(tip),
        'unknown-step',
        'that step is not in this history: it was dropped, or never belonged',
      );
    });

    it('the branch that redo would follow, and follows the newest other one', () => {
      start({ historyLimit: 5 });
      const [root, fork] = [tracker.currentStep, step('f')];
      const [oldest] = ['x', 'y', 'z'].map((item) => (tracker.goTo(fork), step(item)));
      [oldest, root].forEach(visit);
      ['a', 'b'].forEach(step);
      expect([visit(fork), tracker.redo(), list.join('')]).to.eql(['f', true, 'fz']);
    });

    it('loose edits by the same limit', () => {
      for (const historyLimit of [0, 1]) {
        start({ historyLimit });
        step('a');
        list.push('b');
        expect([tracker.historyLimit, tracker.steps.length, tracker.undo(), tracker.undo()]).to.eql([
          historyLimit,
          historyLimit + 1,
          historyLimit === 1,
          false,
        ]);
        expect(tracker.steps[0].changes).to.eql([]);
      }
    });

    it('everything when it is cleared, even inside a step or among loose edits', () => {
      const steps = [tracker.currentStep, step('a'), step('bc')];
      tracker.goTo(steps[2].positions[0]);
      tracker.clearHistory();
      [...steps, tracker.currentStep].forEach(expectReleased);
      expect([tracker.canRedo, tracker.steps.length, visit(tracker.currentStep)]).to.eql([false, 1, 'ab']);
      list.push('d');
      tracker.clearHistory();
      list.push('e');
      expect([tracker.undo(), list.join('')]).to.eql([true, 'abd']);
    });

    it('everything when it is disposed, and a second disposal leaves the next tracker alone', () => {
      const old = tracker;
      step('a');
      old[Symbol.dispose]();
      tracker = Tracker.of(context, { historyLimit: Infinity });
      old.dispose();
      list.push('b');
      expect([old.canUndo, Tracker.of(context) === tracker, tracker.historyLimit]).to.eql([false, true, Infinity]);
      for (const call of [() => old.apply([]), () => old.undo()])
        expectRefused(call, 'disposed', 'this tracker has been disposed');
    });
  });

  describe('in a transaction', () => {
    it('lets the body settle its own checkpoint, and shows that to the predicate', async () => {
      const keepIf = (result, checkpoint) => checkpoint.label === result;
      for (const transact of ['transact', 'transactAsync']) {
        await tracker[transact]((checkpoint) => (list.push('a'), checkpoint.accept()), { keepIf: () => false });
        await tracker[transact]((checkpoint) => (list.push('x'), checkpoint.revert()));
        await tracker[transact](() => (list.push('b'), 'label'), { label: 'label', keepIf });
      }
      expect(list.join('')).to.equal('abab');
    });

    it('rejects an asynchronous one that a checkpoint around it has accepted', async () => {
      const outer = tracker.checkpoint();
      const pending = tracker.transactAsync(() => {}).catch((error) => error.message);
      outer.accept();
      expect(await pending).to.equal('a checkpoint around this transaction was accepted before it had ended');
    });

    it('reverts an asynchronous one at once if its body throws before it waits', async () => {
      const pending = tracker.transactAsync(() => (list.push('x'), JSON.parse(''))).catch((error) => error);
      expect([list.length, tracker.depth]).to.eql([0, 0]);
      expect(await pending).to.be.instanceOf(SyntaxError);
    });

    it("throws the body's error before a hook's, but a failed revert before both", () => {
      start({ checkReverts: () => `${list.join()}\n` });
      context.on('remove', () => expect.fail('from the hook'));
      const cause = new Error('from the body');
      const failAfter = (edit) => () =>
        tracker.transact(() => {
          edit();
          throw cause;
        });
      expect(failAfter(() => list.push('tracked'))).to.throw(cause);
      expect(failAfter(() => untrack(list).push('sneaky')))
        .to.throw(RevertMismatchError, /^reverting the checkpoint did not restore its snapshot/)
        .that.includes({ name: 'RevertMismatchError', cause, diff: '@@ -1,1 +1,1 @@\n-\n+sneaky' });
    });

    it('can be given a reason after it has started', () => {
      tracker.transact((checkpoint) => (list.push('a'), checkpoint.explain('smaller')), { metadata: { pass: 'add' } });
      expect(tracker.currentStep.metadata).to.eql({ pass: 'add', reason: 'smaller' });
    });
  });

  it('tells of the checkpoints inside one that is settled, innermost first', () => {
    const heard = [];
    tracker.events$.subscribe(
      ({ kind, checkpoint }) => kind !== 'checkpoint' && heard.push(`${kind} ${checkpoint.depth}`),
    );
    for (const settle of ['accept', 'revert']) [tracker.checkpoint(), tracker.checkpoint()][0][settle]();
    expect(heard).to.eql(['accept 1', 'accept 0', 'revert 1', 'revert 0']);
  });

  it('refuses arguments of the wrong sort, and says what it takes', async () => {
    for (const historyLimit of [-1, 0.5, NaN, '1'])
      expect(() => start({ historyLimit })).to.throw(RangeError, `or Infinity, not ${historyLimit}`);
    expect(() => start({ checkReverts: true })).to.throw(TypeError, 'checkReverts must be a function');
    for (const make of [() => new Tracker({}), () => Tracker.of({})])
      expect(make).to.throw(TypeError, 'a tracker needs a Context');
    start();
    expect(() => tracker.apply(tracker.currentStep)).to.throw(TypeError, 'apply() takes a list');
    expect(() => tracker.lookBack(tracker.currentStep, () => {})).to.throw(TypeError, 'lookBack() takes a list');
    expect(() => tracker.goTo(0)).to.throw(TypeError, 'goTo() takes one of');
    expect(await tracker.transactAsync(list.pop, list.pop).catch(String)).to.include('must be an object');
  });

  it('refuses calls that do not fit its state, and says what to do', async () => {
    const promised = (part) => `the ${part} of transact() returned a promise: use transactAsync()`;
    expectRefused(() => tracker.transact(async () => {}), 'promise', promised('body'));
    expectRefused(() => tracker.transact(() => null, { keepIf: async () => true }), 'promise', promised('predicate'));
    expectRefused(() => new Tracker(context), 'second-tracker', 'this context has a tracker: use Tracker.of(context)');
    const [, second] = await Promise.allSettled([0, 1].map(() => tracker.transactAsync(() => {})));
    expect(second.reason.message).to.include('overlap without nesting');

    const checkpoint = tracker.checkpoint();
    const calls = { undo: 'undo', redo: 'redo', goTo: 'go to a step', clearHistory: 'clear history' };
    for (const [method, action] of Object.entries(calls)) {
      const message = `cannot ${action} while a checkpoint is open: accept or revert it first`;
      expectRefused(() => tracker[method](tracker.currentStep), 'checkpoint-open', message);
    }
    checkpoint.accept();
    expectRefused(() => checkpoint.revert(), 'settled', 'this checkpoint is already accepted');
  });
});
