import { expect } from 'chai';
import { Context, RevertMismatchError, track, Tracker, untrack } from '../../../lib/index.js';
import { parse, print } from '../../../lib/llvm/index.js';
import { reduce } from '../../../lib/reduce/index.js';

describe('options for a tracker that exists', () => {
  function withSteps(...items) {
    const context = new Context();
    const tracker = Tracker.of(context);
    const list = track(context, []);
    const add = (item) => tracker.transact(() => list.push(item), { label: item });
    items.forEach(add);
    return { context, tracker, list, add };
  }

  it('check the reverts of later checkpoints', () => {
    const { context, list } = withSteps();
    const checkpoint = Tracker.of(context, { checkReverts: () => list.join() }).checkpoint();
    untrack(list).push('raw');
    expect(() => checkpoint.revert()).to.throw(RevertMismatchError);
  });

  it('lower the limit at once', () => {
    const { context, tracker, list } = withSteps('a', 'b', 'c');
    Tracker.of(context, { historyLimit: 1 });
    while (tracker.undo());
    expect(list.join()).to.equal('a,b');
  });

  it('keep the state, when history is dropped from inside a step', () => {
    const { context, tracker, list, add } = withSteps();
    tracker.transact(() => ['a', 'b'].forEach(add));
    tracker.goTo(tracker.currentStep.positions[0]);
    Tracker.of(context, { historyLimit: 0 });
    expect(tracker.redo()).to.equal(false);
    expect(list.join()).to.equal('a');
  });

  it('leave alone what they do not name', () => {
    const { context } = withSteps();
    Tracker.of(context, { historyLimit: 7 });
    expect(Tracker.of(context, { checkReverts: String }).historyLimit).to.equal(7);
  });

  it('are not set by reduce, after which undo works', async () => {
    const module = parse('define i8 @f(i8 %a) { %x = add i8 %a, 1  %y = mul i8 %x, %x  ret i8 %y }');
    const before = print(module);
    await reduce(module, () => print(module).includes('mul'));
    while (Tracker.of(module.context).undo());
    expect(print(module)).to.equal(before);
  });
});
