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
    it('that are numbered as they are made', () => {
      const steps = [tracker.currentStep, step('a'), step('b')];
      expect(steps.map((each) => each.id)).to.eql([0, 1, 2]);
      expect(steps.map((each) => each.changeCount)).to.eql([0, 1, 1]);
    });

    for (const name of ['changes', 'children', 'positions']) {
      it(`that hand out a copy of their ${name}`, () => {
        const [first] = [step('a'), step('b')];
        first[name].pop();
        expect(first[name]).to.have.length(1);
      });
    }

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
      expect(spansOf(inner)).to.eql(['c 0-1', 'd 1-2', 'cd 0-2']);
      expect(spansOf(reverted)).to.eql([]);
      expect(itemsOf(reverted)).to.equal('x');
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
      expect(head.children).to.have.ordered.members([middle, first]);
      expect(middle.children).to.have.ordered.members([tail, second]);
      expect(b.step).to.equal(middle);
      expect(tracker.steps.map((each) => each.id)).to.eql([0, 1, 2, 3, 4, 5]);
      expect(head.label).to.equal('abcd');
      expect([b, tail, first, second].map(visit)).to.eql(['ab', 'abcd', 'ax', 'abcy']);
    });

    it('of which redo follows those that were visited last', () => {
      const [root, left] = [tracker.currentStep, step('ab')];
      expect(tracker.canUndo).to.equal(true);
      expect(tracker.canRedo).to.equal(false);
      tracker.undo();
      step('c');
      tracker.goTo(left.positions[0]);
      tracker.goTo(root);
      expect(tracker.canUndo).to.equal(false);
      expect(tracker.canRedo).to.equal(true);
      tracker.redo();
      expect(list.join('')).to.equal('ab');
    });

    it('that it can neither undo nor redo while a checkpoint is open', () => {
      tracker.goTo(step('ab').positions[0]);
      tracker.checkpoint();
      expect(tracker.canUndo).to.equal(false);
      expect(tracker.canRedo).to.equal(false);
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
      expect(tracker.steps.map(itemsOf)).to.eql(['', 'a', 'b', 'cd']);
      expect(itemsOf(held)).to.equal('c');
      expect(held.changeCount).to.equal(1);
      tracker.undo();
      tracker.redo();
      expect(list.join('')).to.equal('abcd');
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
      expect(dropped).to.deep.include({ parent: null, children: [], changes: [], positions: [] });

    it('an abandoned branch tip by tip, and then the oldest step', () => {
      start({ historyLimit: 3 });
      const [root, , tip] = [tracker.currentStep, step('x'), step('y')];
      tracker.goTo(root);
      const [first] = [step('a'), step('b')];
      expect(labels()).to.eql(['x', 'a', 'b']);
      expect(visit(tracker.steps[1])).to.equal('x');
      expect(tracker.canRedo).to.equal(false);
      expectReleased(tip);
      tracker.goTo(tracker.steps[3]);
      ['c', 'd'].forEach(step);
      expectReleased(root);
      expect(labels()).to.eql(['b', 'c', 'd']);
      expect(first).to.deep.include({ parent: null, changes: [], positions: [] });
      expect(visit(first)).to.equal('a');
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
      expect(visit(fork)).to.equal('f');
      tracker.redo();
      expect(list.join('')).to.equal('fz');
    });

    for (const historyLimit of [0, 1]) {
      it(`loose edits by the same limit of ${historyLimit}`, () => {
        start({ historyLimit });
        step('a');
        list.push('b');
        expect(tracker.historyLimit).to.equal(historyLimit);
        expect(tracker.steps).to.have.length(historyLimit + 1);
        expect(tracker.steps[0].changes).to.eql([]);
        while (tracker.undo());
        expect(list).to.have.length(2 - historyLimit);
      });
    }

    it('everything when it is cleared, even inside a step', () => {
      const steps = [tracker.currentStep, step('a'), step('bc')];
      tracker.goTo(steps[2].positions[0]);
      tracker.clearHistory();
      [...steps, tracker.currentStep].forEach(expectReleased);
      expect(tracker.canRedo).to.equal(false);
      expect(tracker.steps).to.have.length(1);
      expect(visit(tracker.currentStep)).to.equal('ab');
    });

    it('the loose edits before it is cleared, and not those after', () => {
      list.push('d');
      tracker.clearHistory();
      list.push('e');
      tracker.undo();
      expect(list.join('')).to.equal('d');
    });

    it('everything when it is disposed, and refuses further calls', () => {
      step('a');
      tracker[Symbol.dispose]();
      list.push('b');
      expect(tracker.canUndo).to.equal(false);
      for (const call of [() => tracker.apply([]), () => tracker.undo()])
        expectRefused(call, 'disposed', 'this tracker has been disposed');
    });

    it('nothing of the next tracker when it is disposed a second time', () => {
      tracker.dispose();
      const next = Tracker.of(context, { historyLimit: Infinity });
      tracker.dispose();
      expect(Tracker.of(context)).to.equal(next);
      expect(next.historyLimit).to.equal(Infinity);
    });
  });

  describe('in a transaction', () => {
    for (const transact of ['transact', 'transactAsync']) {
      it(`lets the body of ${transact} settle its own checkpoint`, async () => {
        await tracker[transact]((checkpoint) => (list.push('a'), checkpoint.accept()), { keepIf: () => false });
        await tracker[transact]((checkpoint) => (list.push('x'), checkpoint.revert()));
        expect(list.join('')).to.equal('a');
      });

      it(`shows the predicate of ${transact} the result and the checkpoint`, async () => {
        const keepIf = (result, checkpoint) => checkpoint.label === result;
        await tracker[transact](() => (list.push('b'), 'label'), { label: 'label', keepIf });
        expect(list.join('')).to.equal('b');
      });
    }

    it('rejects an asynchronous one that a checkpoint around it has accepted', async () => {
      const outer = tracker.checkpoint();
      const pending = tracker.transactAsync(() => {}).catch((error) => error.message);
      outer.accept();
      expect(await pending).to.equal('a checkpoint around this transaction was accepted before it had ended');
    });

    it('reverts an asynchronous one at once if its body throws before it waits', async () => {
      const pending = tracker.transactAsync(() => (list.push('x'), JSON.parse(''))).catch((error) => error);
      expect(list).to.have.length(0);
      expect(tracker.depth).to.equal(0);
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

  describe('says what it takes, and refuses', () => {
    for (const historyLimit of [-1, 0.5, NaN, '1']) {
      it(`the ${typeof historyLimit} ${historyLimit} as a historyLimit`, () => {
        expect(() => start({ historyLimit })).to.throw(RangeError, `or Infinity, not ${historyLimit}`);
      });
    }

    const MISTAKES = {
      'a flag as checkReverts': [() => start({ checkReverts: true }), 'checkReverts must be a function'],
      'to be made without a context': [() => new Tracker({}), 'a tracker needs a Context'],
      'to be found without a context': [() => Tracker.of({}), 'a tracker needs a Context'],
      'to apply a step': [() => tracker.apply(tracker.currentStep), 'apply() takes a list'],
      'to look back on a step': [() => tracker.lookBack(tracker.currentStep, () => {}), 'lookBack() takes a list'],
      'to go to a number': [() => tracker.goTo(0), 'goTo() takes one of'],
    };
    for (const [what, [call, message]] of Object.entries(MISTAKES))
      it(what, () => expect(call).to.throw(TypeError, message));

    it('a function as the options of transactAsync', async () => {
      expect(await tracker.transactAsync(list.pop, list.pop).catch(String)).to.include('must be an object');
    });
  });

  describe('says what to do, and refuses', () => {
    it('a promise from the body or the predicate of transact', () => {
      const promised = (part) => `the ${part} of transact() returned a promise: use transactAsync()`;
      expectRefused(() => tracker.transact(async () => {}), 'promise', promised('body'));
      expectRefused(() => tracker.transact(() => null, { keepIf: async () => true }), 'promise', promised('predicate'));
    });

    it('a second tracker', () => {
      expectRefused(
        () => new Tracker(context),
        'second-tracker',
        'this context has a tracker: use Tracker.of(context)',
      );
    });

    it('asynchronous transactions that overlap', async () => {
      const [, second] = await Promise.allSettled([0, 1].map(() => tracker.transactAsync(() => {})));
      expect(second.reason.message).to.include('overlap without nesting');
    });

    const ACTIONS = { undo: 'undo', redo: 'redo', goTo: 'go to a step', clearHistory: 'clear history' };
    for (const [method, action] of Object.entries(ACTIONS)) {
      it(`to ${action} while a checkpoint is open`, () => {
        tracker.checkpoint();
        const message = `cannot ${action} while a checkpoint is open: accept or revert it first`;
        expectRefused(() => tracker[method](tracker.currentStep), 'checkpoint-open', message);
      });
    }

    it('to settle a checkpoint twice', () => {
      const checkpoint = tracker.checkpoint();
      checkpoint.accept();
      expectRefused(() => checkpoint.revert(), 'settled', 'this checkpoint is already accepted');
    });
  });
});
