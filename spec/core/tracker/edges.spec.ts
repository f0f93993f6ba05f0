import { expect } from 'chai';
import {
  Context,
  defineChange,
  dominatorsOf,
  EditError,
  instructionCount,
  runPipeline,
  track,
  Tracker,
  TrackerError,
} from '../../../lib/index.js';
import { asProgram, parse } from '../../../lib/llvm/index.js';
import { load } from '../../support/ir.js';

const fail = (message) => () => expect.fail(message);

function startList(options) {
  const context = new Context();
  return { context, tracker: new Tracker(context, options), list: track(context, []) };
}

describe('reading history', () => {
  it('from a subscriber does not split a compound edit', () => {
    const ir = load();
    const before = ir.snapshot();
    ir.context.changes$.subscribe(() => [ir.tracker.steps, ir.tracker.currentStep]);
    ir.op('z').replaceWith(ir.value('a'));
    expect(ir.tracker.steps).to.have.length(2);
    ir.tracker.undo();
    ir.expectAt(before);
  });

  describe('between loose edits', () => {
    let tracker, list, held;
    beforeEach(() => {
      ({ tracker, list } = startList());
      held = ['a', 'b', 'c'].map((item) => (list.push(item), tracker.currentStep));
    });
    const visit = (step) => (tracker.goTo(step), list.join(''));

    it('leaves them in one step', () => {
      const [root, ...steps] = tracker.steps;
      expect(steps).to.have.ordered.members([held[2]]);
      expect(root.children).to.have.ordered.members([held[2]]);
      expect(held[2].positions).to.eql([]);
    });

    it('changes no undo', () => {
      tracker.undo();
      expect(list.join()).to.equal('');
      expect(tracker.canUndo).to.equal(false);
    });

    it('gives steps that each still name their state', () => {
      expect(held.map((step) => step.changes.length)).to.eql([1, 2, 3]);
      tracker.undo();
      expect(held.map(visit)).to.eql(['a', 'ab', 'abc']);
    });

    it('gives steps that a branch can start from', () => {
      tracker.goTo(held[0]);
      list.push('x');
      expect([tracker.currentStep, ...held].map(visit)).to.eql(['ax', 'a', 'ab', 'abc']);
    });
  });
});

describe('a position that history has forgotten', () => {
  const forgetters = {
    'as its step became the root': (tracker, list) => tracker.transact(() => list.push('c')),
    'with its step': (tracker, list) => ['c', 'd'].forEach((item) => tracker.transact(() => list.push(item))),
    'by clearHistory': (tracker) => tracker.clearHistory(),
  };
  for (const [how, forget] of Object.entries(forgetters)) {
    it(`${how} is refused, and moves nothing`, () => {
      const { tracker, list } = startList({ historyLimit: 1 });
      tracker.transact(() => (tracker.transact(() => list.push('a'), { label: 'a' }), list.push('b')));
      const [position] = tracker.currentStep.positions;
      forget(tracker, list);
      const present = list.join();
      expect(() => tracker.goTo(position))
        .to.throw(TrackerError, 'that position')
        .with.property('code', 'unknown-step');
      expect(list.join()).to.equal(present);
    });
  }
});

describe("a hook's error", () => {
  const refuse = defineChange({ kind: 'set', target: 'heap', apply: fail('refused'), inverse: (data) => data });

  it('is not thrown at a later edit, when its own was refused', () => {
    const { context, tracker, list } = startList();
    context.on('set', fail('from the hook'), { before: true });
    for (const later of [() => list.push(1), () => context.batch(() => list.push(2))]) {
      expect(() => refuse(context, 1)).to.throw('refused');
      later();
    }
    expect(list.join()).to.equal('1,2');
    expect(tracker.currentStep.changes).to.have.length(2);
  });

  it('is not thrown at another listener who reads a file or looks back', () => {
    const ir = load();
    const checkpoint = ir.tracker.checkpoint();
    let hasFinished = false;
    ir.context.on('move', fail('from the hook'));
    ir.context.on('move', () => {
      parse('define void @other() { ret void }', { context: ir.context });
      hasFinished = ir.tracker.lookBack(checkpoint.changes, () => true);
    });
    expect(() => ir.op('unused').moveBefore(ir.op('y'))).to.throw('from the hook');
    expect(hasFinished).to.equal(true);
  });
});

describe('a write that can never be made', () => {
  it('refuses an edit, and lets a revert go on with the rest', () => {
    const context = new Context();
    const raw = { value: 1 };
    const [tracker, root] = [new Tracker(context), track(context, { node: raw, count: 0 })];
    const checkpoint = tracker.checkpoint();
    root.count = 1;
    root.node.value = 2;
    Object.freeze(raw);
    expect(() => (root.node.value = 3)).to.throw(TypeError);
    expect(checkpoint.changeCount).to.equal(2);
    expect(() => checkpoint.revert()).to.throw(TypeError);
    expect(root.count).to.equal(0);
    expect(tracker.depth).to.equal(0);
  });
});

describe('deeply nested checkpoints', () => {
  for (const settle of ['accept', 'revert']) {
    it(`each know their own changes after the outermost's ${settle}`, () => {
      const { tracker, list } = startList();
      const open = Array.from({ length: 20_000 }, (_, index) => {
        const checkpoint = tracker.checkpoint(`level ${index}`);
        list.push(index);
        return checkpoint;
      });
      open[19_998].accept();
      open[0][settle]();
      tracker.transact(() => list.push('later'));
      const items = (checkpoint) => checkpoint.changes.map((change) => change.to[0]);
      expect(items(open[19_997])).to.eql([19_997, 19_998, 19_999]);
      expect(items(open[19_999])).to.eql([19_999]);
      expect(open[0].changeCount).to.equal(20_000);
      expect(open[19_997].changeCount).to.equal(3);
    });
  }
});

describe('lookBack', () => {
  describe('on two edits to the IR', () => {
    let ir, checkpoint, before, after;
    const survey = () => ({
      snapshot: ir.snapshot(),
      count: instructionCount(ir.module),
      dominates: dominatorsOf(ir.op('f').regions[0]).dominates(ir.block('two'), ir.block('next')),
    });
    function expectAt({ snapshot, count, dominates }) {
      ir.expectAt(snapshot);
      expect(survey()).to.include({ count, dominates });
    }
    beforeEach(() => {
      ir = load();
      before = survey();
      checkpoint = ir.tracker.checkpoint();
      ir.op('unused').erase();
      ir.block('entry').last.setSuccessor(1, ir.block('next'));
      after = survey();
    });

    it('shows the earlier state with its analyses, and comes back to the present with its own', () => {
      expect(before.dominates).not.to.equal(after.dominates);
      ir.tracker.lookBack(checkpoint.changes, () => expectAt(before));
      expectAt(after);
    });

    it('goes forward by one change at a time', () => {
      const between = ir.tracker.lookBack(checkpoint.changes, (stepForward) => (stepForward(), survey()));
      expect(between).to.include({ count: before.count - 1, dominates: true });
      expectAt(after);
    });

    it('tells no subscriber and no log', () => {
      ir.tracker.lookBack(checkpoint.changes, (stepForward) => stepForward());
      expect(ir.events).to.have.length(2);
      expect(checkpoint.changeCount).to.equal(2);
    });
  });

  it('reaches through checkpoints into history', () => {
    const { tracker, list } = startList();
    const steps = ['a', 'b'].map((item) => (tracker.transact(() => list.push(item)), tracker.currentStep));
    const checkpoint = tracker.checkpoint();
    list.push('c');
    expect(tracker.lookBack([...steps[1].changes, ...checkpoint.changes], () => list.join())).to.equal('a');
  });

  describe('on one step', () => {
    let tracker, list, changes;
    beforeEach(() => {
      ({ tracker, list } = startList());
      list.push('a', 'b');
      ({ changes } = tracker.currentStep);
    });

    const FAILURES = {
      'a throw': [fail('from the body'), Error, 'from the body'],
      'an edit': [() => list.push('c'), EditError, 'cannot edit'],
      'a promise': [async () => {}, TrackerError, 'promise'],
      'going past the present': [(stepForward) => (stepForward(), stepForward()), RangeError, 'the present'],
      'looking back again': [() => tracker.lookBack(changes, () => {}), EditError, 'not the latest'],
      'a body that is no function': [undefined, TypeError, 'lookBack()'],
    };
    for (const [what, [read, type, message]] of Object.entries(FAILURES)) {
      it(`fails on ${what}, and is in the present afterwards`, () => {
        expect(() => tracker.lookBack(changes, read)).to.throw(type, message);
        expect(list.join('')).to.equal('ab');
      });
    }

    it('refuses changes that are not the latest', () => {
      list.push('c');
      expect(() => tracker.lookBack(changes, () => {})).to.throw(EditError, 'not the latest');
      expect(list.join('')).to.equal('abc');
    });
  });
});

describe('a pipeline', () => {
  const TEXT = 'define i8 @f(i8 %a) { %x = add i8 %a, 1  ret i8 %x }';

  it('stops a pass at its budget inside a batch too', () => {
    let edits = 0;
    const flip = (fn, { context }) => {
      const [add] = fn.walk();
      context.batch(() => {
        for (; edits < 10_000; edits++) add.setAttribute('nsw', edits % 2 ? undefined : true);
      });
    };
    const { failures } = runPipeline(asProgram(parse(TEXT)), { name: 'flip', run: flip }, { changeBudget: 100 });
    expect(failures[0].kind).to.equal('over-budget');
    expect(edits).to.equal(101);
  });

  it('leaves a pass that is an instance of a class its own state, when the text gives it options', () => {
    class Count {
      name = 'count';
      options = { by: 1 };
      #total = 0;
      get total() {
        return this.#total;
      }
      run(_, { options }) {
        this.#total += options.by;
      }
    }
    const pass = new Count();
    runPipeline(asProgram(parse(TEXT), { passes: [pass] }), 'count<by=2>,count');
    expect(pass.total).to.equal(3);
    expect(pass.options).to.eql({ by: 1 });
  });
});
