import { expect } from 'chai';
import { Operation, RevertMismatchError, Tracker, TrackerError } from '../../../lib/index.js';
import { llvm } from '../../../lib/llvm/index.js';
import { load } from '../../support/ir.js';
import { collectGarbage } from '../../support/tools.js';

describe('Tracker', () => {
  let ir, tracker;
  beforeEach(() => ({ tracker } = ir = load()));
  const rename = (name) => ir.value('x').setName(name);
  const name = () => ir.value('x').name;
  const tick = () => new Promise((resolve) => setTimeout(resolve, 1));
  const expectCode = (code, call) => expect(call).to.throw(TrackerError).with.property('code', code);
  const restart = (options) => {
    tracker.dispose();
    tracker = new Tracker(ir.context, options);
  };
  const insertNew = () => {
    const op = Operation.create(ir.context, llvm, 'freeze', {
      operands: [ir.value('a')],
      resultTypes: [ir.value('a').type],
    });
    op.insertBefore(ir.op('x'));
    return op;
  };

  describe('checkpoints', () => {
    it('reverts an accepted inner checkpoint with the outer one', () => {
      const outer = tracker.checkpoint();
      rename('one');
      const inner = tracker.checkpoint();
      rename('two');
      inner.accept();
      outer.revert();
      expect(name()).to.equal('x');
      expect(tracker.canUndo).to.equal(false);
    });

    for (const [settle, state] of Object.entries({ accept: 'accepted', revert: 'reverted' })) {
      it(`leaves those inside ${state} with the outer one, and none can be settled again`, () => {
        const [outer, inner] = [tracker.checkpoint(), tracker.checkpoint()];
        outer[settle]();
        expect(inner.state).to.equal(state);
        expectCode('settled', () => inner.revert());
        expectCode('settled', () => outer.accept());
      });
    }

    it('lists its changes, without those of a reverted inner one', () => {
      const outer = tracker.checkpoint();
      rename('one');
      tracker.transact(() => rename('two'), { keepIf: () => false });
      rename('three');
      expect(outer.changes.map((change) => change.to)).to.eql(['one', 'three']);
      outer.revert();
      expect(outer.changes).to.have.length(2);
    });

    it('reverts with `using`, unless it was accepted', () => {
      for (const accepts of [false, true]) {
        {
          using checkpoint = tracker.checkpoint();
          rename('new');
          if (accepts) checkpoint.accept();
        }
        expect(name()).to.equal(accepts ? 'new' : 'x');
      }
    });

    it('shows a diff when a revert does not restore the snapshot', () => {
      restart({ checkReverts: ir.text });
      tracker.transact(() => rename('fine'), { keepIf: () => false });
      const checkpoint = tracker.checkpoint('risky');
      ir.value('unused')._name = 'sneaky';
      expect(() => checkpoint.revert()).to.throw(
        RevertMismatchError,
        /'risky'[^]*\n- {2}%unused = xor.*\n\+ {2}%sneaky = xor/,
      );
    });
  });

  describe('transactions', () => {
    for (const [verdict, expected] of Object.entries({ yes: 'new', no: 'x' })) {
      it(`returns the result, and does as the predicate says: ${verdict}`, () => {
        const result = tracker.transact(() => (rename('new'), verdict), { keepIf: (answer) => answer === 'yes' });
        expect(result).to.equal(verdict);
        expect(name()).to.equal(expected);
      });
    }

    it('reverts on a throw', () => {
      expect(() => tracker.transact(() => (rename('thrown'), JSON.parse('')))).to.throw(SyntaxError);
      expect(name()).to.equal('x');
    });

    it('reverts when the body or the predicate gives a promise', () => {
      expectCode('promise', () => tracker.transact(async () => rename('body')));
      expectCode('promise', () => tracker.transact(() => rename('predicate'), { keepIf: async () => true }));
      expect(name()).to.equal('x');
    });

    it('refuses a predicate in place of options', () => {
      const keepIf = () => false;
      expect(() => tracker.transact(() => rename('ignored'), keepIf)).to.throw(TypeError, 'keepIf');
      expect(name()).to.equal('x');
    });

    it('lets asynchronous ones nest, before and after an await', async () => {
      await tracker.transactAsync(async () => {
        await tracker.transactAsync(async () => rename('early'));
        await tick();
        await tracker.transactAsync(async () => (await tick(), rename('late')), { keepIf: async () => false });
      });
      expect(name()).to.equal('early');
    });

    it('refuses a second asynchronous one that starts beside the first', async () => {
      const results = await Promise.allSettled(
        ['first', 'second'].map((each) => tracker.transactAsync(async () => (await tick(), rename(each)))),
      );
      expect(results[0].status).to.equal('fulfilled');
      expect(results[1].reason.code).to.equal('overlap');
      expect(name()).to.equal('first');
    });

    it('reverts and refuses both when the earlier one ends first', async () => {
      const gates = [];
      const start = (each) =>
        tracker
          .transactAsync(() => (rename(each), new Promise((open) => gates.push(open))))
          .catch((error) => error.code);
      const first = start('first');
      await tick();
      const second = start('second');
      gates[0]();
      expect(await first).to.equal('overlap');
      gates[1]();
      expect(await second).to.equal('overlap');
      expect(name()).to.equal('x');
      expect(tracker.depth).to.equal(0);
    });

    it('also reverts what the later one does after the earlier one has ended', async () => {
      const gates = [];
      const start = (each) =>
        tracker
          .transactAsync(async () => (await new Promise((open) => gates.push(open)), rename(each)))
          .catch((error) => error.code);
      const first = start('first');
      await tick();
      const second = start('second');
      gates[0]();
      await first;
      gates[1]();
      expect(await second).to.equal('overlap');
      expect(name()).to.equal('x');
      expect(tracker.depth).to.equal(0);
    });

    it('rejects an asynchronous one that a checkpoint around it has reverted', async () => {
      const outer = tracker.checkpoint();
      const pending = tracker.transactAsync(async () => (rename('lost'), tick())).catch((error) => error.code);
      outer.revert();
      expect(await pending).to.equal('settled');
      expect(name()).to.equal('x');
    });
  });

  describe('undo and redo', () => {
    it('gives back the same objects after undoing and redoing everything', () => {
      const op = tracker.transact(insertNew);
      for (const each of ['p', 'q', 'r']) tracker.transact(() => op.result.setName(each));
      const end = ir.snapshot();
      while (tracker.undo());
      expect(op.block).to.equal(null);
      expect(op.result.name).to.equal(undefined);
      while (tracker.redo());
      ir.expectAt(end);
    });

    it('gathers loose edits into a step, which an empty transaction does not hide', () => {
      rename('one');
      rename('two');
      tracker.transact(() => {});
      tracker.undo();
      expect(name()).to.equal('x');
      expect(tracker.undo()).to.equal(false);
    });

    it('leaves redo as it was after a reverted checkpoint', () => {
      rename('one');
      tracker.undo();
      tracker.transact(() => rename('two'), { keepIf: () => false });
      tracker.redo();
      expect(name()).to.equal('one');
    });

    it('records an edit through a stale handle, and stays sound', () => {
      const op = tracker.transact(insertNew);
      const [inserted, state] = [tracker.currentStep, ir.snapshot()];
      tracker.undo();
      op.setOperand(0, ir.value('b'));
      expect(tracker.redo()).to.equal(false);
      tracker.goTo(inserted);
      ir.expectAt(state);
    });

    it('says whether there was a step to take back, or to make again', () => {
      rename('one');
      for (const move of ['undo', 'redo']) {
        expect(tracker[move](), `the first ${move}`).to.equal(true);
        expect(tracker[move](), `the second ${move}`).to.equal(false);
      }
    });

    for (const [historyLimit, expected] of [
      [undefined, 100],
      [3, 3],
      [0, 0],
    ]) {
      it(`holds ${expected} steps with a historyLimit of ${historyLimit}`, () => {
        restart({ historyLimit });
        for (let step = 1; step <= 120; step++) tracker.transact(() => rename(`n${step}`));
        while (tracker.undo());
        expect(name()).to.equal(`n${120 - expected}`);
      });
    }

    it('lets go of what no checkpoint or step can reach', async () => {
      restart({ historyLimit: 1 });
      const reverted = new WeakRef(tracker.transact(insertNew, { keepIf: () => false }));
      const dropped = new WeakRef(tracker.transact(insertNew));
      tracker.transact(() => dropped.deref().erase());
      tracker.transact(() => rename('later'));
      ir.events.length = 0;
      await collectGarbage();
      expect(reverted.deref()).to.equal(undefined);
      expect(dropped.deref()).to.equal(undefined);
    });
  });

  it('refuses a module in place of its context', () => {
    expect(() => new Tracker(ir.module)).to.throw(TypeError, 'module.context');
  });

  it('is one to a context, until it is disposed', () => {
    expect(Tracker.of(ir.context)).to.equal(tracker);
    tracker.dispose();
    expect(Tracker.of(ir.context)).not.to.equal(tracker);
  });

  it('reverts what is open when it is disposed, and opens no more', () => {
    tracker.checkpoint();
    rename('open');
    tracker.dispose();
    expect(name()).to.equal('x');
    expectCode('disposed', () => tracker.checkpoint());
  });

  it('does not take its context if its options are refused', () => {
    tracker.dispose();
    expect(() => new Tracker(ir.context, { historyLimit: -1 })).to.throw(RangeError);
    expect(() => new Tracker(ir.context)).not.to.throw();
  });
});
