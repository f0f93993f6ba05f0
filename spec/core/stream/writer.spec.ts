import { expect } from 'chai';
import { isStackOverflow } from '../../../lib/core/stream/held-error.js';
import { textDiff } from '../../../lib/core/text-diff.js';
import { Context, defineChange, EditError, isChange, isIrChange, track, Tracker } from '../../../lib/index.js';
import { loadWithToys } from '../../support/nodes.js';

const FULL_STACK = new RangeError('Maximum call stack size exceeded');
const throwing = (error) => () => {
  throw error;
};

describe('a context', () => {
  let context, tracker, total, heard, applyErrors;
  beforeEach(() => {
    context = new Context();
    tracker = new Tracker(context);
    [total, heard, applyErrors] = [0, [], []];
    context.changes$.subscribe((change) => heard.push(`${change.origin} ${change.data}`));
  });

  /** Throws the next of the errors, if there is one. An undefined one lets a call through. */
  function throwNext(errors) {
    const error = errors.shift();
    if (error) throw error;
  }
  const definition = {
    kind: 'insert',
    target: 'operation',
    apply: (amount) => (throwNext(applyErrors), (total += amount)),
    inverse: (amount) => -amount,
  };
  const add = (amount) => defineChange(definition)(context, amount);
  const failWatcher = (...errors) => context.watch(() => throwNext(errors));

  it('makes each store once', () => {
    const create = (owner) => ({ owner });
    expect(context.store(create)).to.equal(context.store(create)).and.not.equal(new Context().store(create));
    expect(context.store(create).owner).to.equal(context);
  });

  it('refuses a hook that is no function', () => {
    expect(() => context.on('set')).to.throw(TypeError, 'on() needs');
  });

  it('refuses a pattern that is no object', () => {
    expect(() => isChange(null)).to.throw(TypeError, 'takes a pattern');
  });

  it('is never wrapped by track, nor is anything of the IR or the tracker', () => {
    const ir = loadWithToys();
    const checkpoint = tracker.checkpoint();
    tracker.transact(() => add(1), { label: 'inner' });
    checkpoint.accept();
    const { currentStep: step } = tracker;
    const x = ir.op('x');
    const leaves = [
      context,
      tracker,
      checkpoint,
      step,
      ...step.positions,
      x,
      x.result,
      x.result.uses[0],
      x.block.region,
      ir.i32,
    ];
    expect([...track(context, [...leaves])]).to.have.ordered.members(leaves);
  });

  it('throws the first error of its hooks, once, at the end of the outermost batch', () => {
    const errors = ['first', 'second', 'third', 'fourth'].map((message) => new Error(message));
    for (let count = 0; count < 2; count++) context.on('insert', () => throwNext(errors));
    const edits = () => [context.batch(() => add(1)), context.batch(() => add(2)), add(4)];
    expect(() => context.batch(edits)).to.throw('first');
    expect(total).to.equal(7);
    const result = context.batch(() => (add(8), 'result'));
    expect(result).to.equal('result');
    errors.push(new Error('later'));
    expect(() => add(1)).to.throw('later');
  });

  it('refuses a batch from a listener, but lets one build what nobody has seen', () => {
    context.on('insert', () => {
      context.silently(() => add(10));
      context.batch(() => {});
    });
    expect(() => add(1)).to.throw(EditError, 'cannot edit or move the tracker from a listener');
    expect(total).to.equal(11);
    expect(heard).to.eql(['edit 1']);
  });

  it("asks its guard about new edits, and not about the tracker's", () => {
    add(1);
    context.editGuard = throwing(new Error('no more'));
    expect(() => add(2)).to.throw('no more');
    tracker.undo();
    expect(total).to.equal(0);
  });

  describe("with a user's kind of change", () => {
    it('needs all four parts of the definition', () => {
      for (const part of Object.keys(definition)) {
        expect(() => defineChange({ ...definition, [part]: 1 })).to.throw(TypeError, 'a change needs');
      }
    });

    function changesOfReverted(kind) {
      const changes = [];
      context.changes$.subscribe((change) => changes.push(change));
      tracker.transact(() => defineChange({ ...definition, kind })(context, 1), { keepIf: () => false });
      return changes;
    }

    for (const [kind, opposite] of Object.entries({ insert: 'remove', remove: 'insert', move: 'move' })) {
      it(`reverts one of kind ${kind} by one of kind ${opposite}`, () => {
        expect(changesOfReverted(kind).map((change) => change.kind)).to.eql([kind, opposite]);
      });
    }

    it('can apply the change that reverted one', () => {
      const [, reverting] = changesOfReverted('insert');
      tracker.apply([reverting]);
      expect(heard.at(-1)).to.equal('edit -1');
    });

    it('never takes one for a change to the IR, whatever its target', () => {
      expect(changesOfReverted('insert').filter(isIrChange)).to.eql([]);
    });

    it('refuses an edit that throws, without a second try', () => {
      for (const error of [new Error('refused'), FULL_STACK]) {
        applyErrors.push(error);
        expect(() => add(1)).to.throw(error);
        expect(tracker.canUndo).to.equal(false);
        expect(total).to.equal(0);
        expect(heard).to.eql([]);
      }
    });

    it('goes on with a revert past changes that throw, and throws the first error', () => {
      const checkpoint = tracker.checkpoint();
      [1, 2, 4].forEach(add);
      applyErrors.push(new Error('first'), new Error('second'));
      expect(() => checkpoint.revert()).to.throw('first');
      expect(total).to.equal(6);
      expect(tracker.depth).to.equal(0);
    });
  });

  describe('whose watcher throws', () => {
    it('calls it again, and then the others, and throws its error after the edit', () => {
      const calls = [];
      context.watch(() => calls.push('before'));
      failWatcher(new Error('first'));
      failWatcher(new Error('second'));
      const last = context.watch(() => calls.push('after'));
      failWatcher(new Error('third'), new Error('third again'), new Error('third, at the next edit'));
      expect(() => add(1)).to.throw('second');
      expect(calls).to.eql(['before', 'after']);
      expect(total).to.equal(1);
      expect(heard).to.eql(['edit 1']);
      last.unsubscribe();
      expect(() => add(1)).to.throw('at the next edit');
      expect(calls).to.eql(['before', 'after', 'before']);
    });

    it('gives up on it after a second time', () => {
      failWatcher(new Error('first'), new Error('second'), FULL_STACK, FULL_STACK);
      expect(() => add(1)).to.throw('second');
      expect(heard).to.eql(['edit 1']);
    });

    const USES = {
      depth: () => tracker.depth,
      steps: () => tracker.steps,
      currentStep: () => tracker.currentStep,
      lookBack: () => tracker.lookBack([], () => {}),
      batch: () => context.batch(() => {}),
      silently: () => context.silently(() => {}),
      watch: () => context.watch(() => {}),
    };
    for (const [name, use] of Object.entries(USES)) {
      it(`with a full stack leaves the rest of the change to the next use, such as ${name}`, () => {
        failWatcher(FULL_STACK, FULL_STACK, FULL_STACK);
        const hook = context.on('insert', throwing(new Error('for nobody')));
        expect(() => add(1)).to.throw(FULL_STACK);
        expect(use).to.throw(FULL_STACK);
        expect(heard).to.eql([]);
        use();
        expect(total).to.equal(1);
        expect(heard).to.eql(['edit 1']);
        hook.unsubscribe();
        add(2);
        context.on('insert', throwing(new Error('for this edit')));
        expect(() => add(4)).to.throw('for this edit');
      });
    }

    it('with a full stack makes the next edit after the unfinished one, if it still fits', () => {
      failWatcher(FULL_STACK, FULL_STACK, undefined, undefined, FULL_STACK, FULL_STACK);
      expect(() => add(1)).to.throw(FULL_STACK);
      add(2);
      expect(() => add(4)).to.throw(FULL_STACK);
      expect(() => defineChange({ ...definition, fits: () => false })(context, 8))
        .to.throw(EditError, 'an interrupted edit')
        .with.property('code', 'conflict');
      expect(heard).to.eql(['edit 1', 'edit 2', 'edit 4']);
    });
  });

  describe('whose stack stays full', () => {
    const fillStackAfterOneChange = () => applyErrors.push(undefined, FULL_STACK, FULL_STACK, FULL_STACK);

    it('in a revert finishes it at the next use, which may be the same revert', () => {
      for (const next of [(checkpoint) => checkpoint.revert(), (checkpoint) => checkpoint.state, () => add(0)]) {
        const checkpoint = tracker.checkpoint();
        [1, 2, 4].forEach(add);
        fillStackAfterOneChange();
        expect(() => checkpoint.revert()).to.throw(FULL_STACK);
        expect(total).to.equal(3);
        next(checkpoint);
        expect(total).to.equal(0);
        expect(tracker.depth).to.equal(0);
      }
    });

    it('in an undo finishes it at the next use, and tells of it once', () => {
      const events = [];
      [1, 2, 4].forEach(add);
      tracker.events$.subscribe((event) => events.push(event.kind));
      fillStackAfterOneChange();
      expect(() => tracker.undo()).to.throw(FULL_STACK);
      expect(total, 'before the next use').to.equal(3);
      expect(tracker.canRedo).to.equal(true);
      expect(total, 'after it').to.equal(0);
      expect(events).to.eql(['undo']);
    });

    it('in a rehearsal comes back at the next use', () => {
      [1, 2].forEach(add);
      const lookBack = () => tracker.lookBack(tracker.currentStep.changes, fillStackAfterOneChange);
      expect(lookBack).to.throw(FULL_STACK);
      applyErrors.length = 0;
      expect(total, 'before the next use').to.equal(1);
      expect(tracker.depth).to.equal(0);
      expect(total, 'after it').to.equal(3);
      expect(heard).to.have.length(2);
    });
  });

  it('throws what a watcher threw in a rehearsal, once that is over', () => {
    add(1);
    failWatcher(new Error('in the past'));
    expect(() => tracker.lookBack(tracker.currentStep.changes, () => {})).to.throw('in the past');
    expect(total).to.equal(1);
  });
});

describe('a full stack', () => {
  for (const [title, error, isKnown] of [
    ["V8's error", FULL_STACK, true],
    ["Firefox's error", { name: 'InternalError' }, true],
    ['another RangeError', new RangeError('index'), false],
    ['another error with those words', new Error('call stack'), false],
    ['null', null, false],
  ]) {
    it(`is ${isKnown ? 'known by' : 'not taken for'} ${title}`, () => {
      expect(isStackOverflow(error)).to.equal(isKnown);
    });
  }
});

describe('a diff of texts', () => {
  it('has hunks with context', () => {
    expect(textDiff('a\nb\nc\nd\n', 'a\nb\nx\ny\nd\n', 1)).to.equal('@@ -2,3 +2,4 @@\n b\n-c\n+x\n+y\n d');
  });

  it('is empty for equal texts', () => {
    expect(textDiff('a\n', 'a\n')).to.equal('');
  });

  it('lists both texts whole if very many lines differ', () => {
    expect(textDiff(' a\n'.repeat(2001), 'b\n')).to.equal(`${'- a\n'.repeat(2001)}+b`);
  });
});
