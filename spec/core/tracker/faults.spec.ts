import { expect } from 'chai';
import * as fc from 'fast-check';
import { edit } from '../../../lib/fuzz/index.js';
import { FAULTS, loadWithFaultPoints, withFault } from '../../support/faults.js';
import { load } from '../../support/ir.js';

const MODULE = `@g = global i32 0
@table = global [2 x ptr] [ptr @g, ptr @f]
define i32 @f(i32 %a, i32 %b) {
entry:
  %x = add nsw i32 %a, %a
  %unused = select i1 true, i32 %x, i32 %x
  store i32 %x, ptr getelementptr (i8, ptr @g, i64 4)
  switch i32 %b, label %exit [ i32 1, label %next ]
next:
  %y = mul i32 %x, %b
  br label %exit
exit:
  %r = phi i32 [ %x, %entry ], [ %y, %next ]
  ret i32 %r
}`;

/** One random edit of each kind. */
async function editsOfEachKind() {
  const edits = await fc.sample(edit(), 600);
  return [...new Map(edits.map((each) => [each.kind, each])).values()];
}

for (const [title, kind] of Object.entries(FAULTS)) {
  describe(`${title}, at each point in turn`, () => {
    let library;
    before(async () => {
      library = await loadWithFaultPoints();
    });

    function start(options = {}) {
      const module = library.llvm.parse(MODULE);
      const tracker = new library.Tracker(module.context, options);
      const snapshot = () => library.snapshotIr(module);
      const isAt = (state) => library.differenceBetween(state, snapshot()) === undefined;
      const named = (name) => [...module.walk()].find((op) => op.results[0]?.name === name);
      const makeEdits = (edits) => library.applyEdits(module, edits);
      return { module, tracker, snapshot, isAt, named, makeEdits };
    }

    /** `round` gets a function that runs its work with the fault. */
    function atEachPoint(round) {
      let point = 0;
      for (let hasStruck = true; hasStruck; point++) {
        round((work) => (hasStruck = withFault(kind, point, work)), `at point ${point}`);
      }
      expect(point).to.be.greaterThan(1);
    }

    it('of an edit leaves a log that reverts and redoes exactly', async () => {
      for (const each of await editsOfEachKind()) {
        const { tracker, snapshot, isAt, makeEdits } = start();
        const before = snapshot();
        atEachPoint((strike, where) => {
          const checkpoint = tracker.checkpoint();
          strike(() => makeEdits([each]));
          const { changeCount } = checkpoint;
          const after = snapshot();
          checkpoint.accept();
          if (changeCount > 0) tracker.undo();
          expect(isAt(before), `${each.kind} is undone, ${where}`).to.equal(true);
          if (changeCount > 0) tracker.redo();
          expect(isAt(after), `${each.kind} is redone, ${where}`).to.equal(true);
          if (changeCount > 0) tracker.undo();
        });
      }
    });

    it('of a revert, an undo or a redo ends at one end of it', async () => {
      for (const each of await editsOfEachKind()) {
        const { tracker, snapshot, isAt, makeEdits } = start();
        const before = snapshot();
        tracker.transact(() => makeEdits([each]));
        const [[root], step, after] = [tracker.steps, tracker.currentStep, snapshot()];
        for (const from of [step, root]) {
          atEachPoint((strike, where) => {
            tracker.goTo(from);
            strike(() => (from === step ? tracker.undo() : tracker.redo()));
            expect(isAt(tracker.currentStep === step ? after : before), `${each.kind}, ${where}`).to.equal(true);
          });
        }
        tracker.goTo(root);
        atEachPoint((strike, where) => {
          const checkpoint = tracker.checkpoint();
          tracker.apply(step.changes);
          strike(() => checkpoint.revert());
          checkpoint[Symbol.dispose]();
          expect(tracker.depth, where).to.equal(0);
          expect(isAt(before), `${each.kind} is reverted, ${where}`).to.equal(true);
        });
      }
    });

    it('of nested transactions leaves none open, and history sound', () => {
      atEachPoint((strike, where) => {
        const { tracker, snapshot, isAt, named } = start({ historyLimit: 4 });
        const [x, y, unused] = ['x', 'y', 'unused'].map(named);
        const rename = (name) => tracker.transact(() => y.result.setName(name), { label: name });
        rename('dropped');
        const states = new Map([[tracker.currentStep, snapshot()]]);
        tracker.events$.subscribe(() => {});
        tracker.transact(() => ['one', 'two'].forEach(rename));
        states.set(tracker.currentStep, snapshot());
        const [middle] = tracker.currentStep.positions;
        tracker.goTo(middle);
        const before = snapshot();
        strike(() => {
          tracker.transact(() => {
            tracker.transact(() => x.replaceWith(x.operand(0)), { keepIf: () => false });
            tracker.transact(() => unused.erase(), { label: 'erase' });
          });
          rename('last');
        });
        expect(tracker.depth, where).to.equal(0);
        expect(x.erased, where).to.equal(false);
        tracker.goTo(middle);
        expect(isAt(before), where).to.equal(true);
        for (const step of tracker.steps) {
          tracker.goTo(step);
          if (states.has(step)) expect(isAt(states.get(step)), where).to.equal(true);
        }
      });
    });

    it('of the start of an asynchronous transaction leaves it reverted, and spoils none around it', async () => {
      const { tracker, snapshot, isAt, named } = start();
      const [before, y] = [snapshot(), named('y')];
      const attempt = () => tracker.transactAsync(() => y.result.setName('new'), { keepIf: () => false });
      await tracker.transactAsync(async () => {
        for (let point = 0, hasStruck = true; hasStruck; point++) {
          const started = [];
          hasStruck = withFault(kind, point, () => started.push(attempt()));
          await Promise.allSettled(started);
          expect(tracker.depth, `at point ${point}`).to.equal(1);
          expect(isAt(before), `at point ${point}`).to.equal(true);
        }
      });
    });

    it('of loose edits leaves a step that undoes them, and the next edit is sound', () => {
      atEachPoint((strike, where) => {
        const { module, tracker, snapshot, isAt, named } = start();
        const [before, x, y] = [snapshot(), named('x'), named('y')];
        strike(() => {
          y.moveBefore(x);
          void tracker.steps;
          x.replaceWith(x.operand(0));
        });
        y.setAttribute('nuw', true);
        expect(library.llvm.print(module)).to.contain('mul nuw');
        tracker.undo();
        expect(tracker.canUndo, where).to.equal(false);
        expect(isAt(before), where).to.equal(true);
      });
    });

    it('of looking back leaves the state and the caches true', () => {
      const { module, tracker, snapshot, isAt, named } = start();
      const [x, count] = [named('x'), library.instructionCount(module)];
      const attempt = tracker.checkpoint();
      x.replaceWith(x.operand(0));
      const after = snapshot();
      atEachPoint((strike, where) => {
        strike(() => tracker.lookBack(attempt.changes, (stepForward) => stepForward()));
        expect(isAt(after), where).to.equal(true);
        expect(attempt.changeCount, where).to.equal(2);
        expect(library.instructionCount(module), where).to.equal(count - 1);
      });
    });

    it('of applying changes leaves the state and the caches true', () => {
      const { module, tracker, snapshot, isAt, named } = start();
      const [before, x, count] = [snapshot(), named('x'), library.instructionCount(module)];
      const attempt = tracker.checkpoint();
      x.replaceWith(x.operand(0));
      attempt.revert();
      atEachPoint((strike, where) => {
        strike(() => tracker.transact(() => tracker.apply(attempt.changes), { keepIf: () => false }));
        expect(tracker.depth, where).to.equal(0);
        expect(isAt(before), where).to.equal(true);
        expect(library.instructionCount(module), where).to.eql(count);
      });
    });
  });
}

describe('a recursive pass that really runs out of stack', () => {
  const LENGTH = 12_000;
  const chain = Array.from({ length: LENGTH }, (_, at) => `%v${at + 1} = add i32 %v${at}, 1`).join('\n');

  it('is reverted exactly, whether it has one transaction or one for each edit', () => {
    const ir = load(`define i32 @f(i32 %v0) {\n${chain}\nret i32 0 }`);
    const original = ir.text();
    const eraseAll = (op) => {
      const { previous } = op;
      op.erase();
      if (previous) eraseAll(previous);
    };
    const tryEach = (op) => {
      ir.tracker.transact(() => op.replaceWith(op.operand(0)), { keepIf: () => false });
      tryEach(op.previous ?? op);
    };
    // Unused arguments shift the point at which the stack ends.
    for (let padding = 0; padding < 6; padding++) {
      const start = (pass) => () => pass(ir.op(`v${LENGTH}`), ...Array(padding * 3));
      const eraseAndFail = () => (start(eraseAll)(), start(tryEach)());
      expect(() => ir.tracker.transact(eraseAndFail)).to.throw();
      expect(start(tryEach)).to.throw(RangeError);
      expect(ir.tracker.depth).to.equal(0);
      expect(ir.text() === original).to.equal(true);
      ir.events.length = 0;
    }
  });
});
