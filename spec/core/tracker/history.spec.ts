import { expect } from 'chai';
import { InsertionPoint, summarize, Tracker, TrackerError } from '../../../lib/index.js';
import { LlvmBuilder } from '../../../lib/llvm/index.js';
import { load } from '../../support/ir.js';

describe('branching history', () => {
  let ir, tracker;
  beforeEach(() => ({ tracker } = ir = load()));
  const name = () => ir.value('x').name;
  const step = (label) => {
    tracker.transact(() => ir.value('x').setName(label), { label, metadata: { pass: 'rename' } });
    return tracker.currentStep;
  };

  function fork() {
    const [, , left] = ['a', 'b', 'left'].map(step);
    tracker.undo();
    return { left, right: step('right') };
  }

  it('starts a branch after an undo, and loses nothing', () => {
    const { left, right } = fork();
    expect(left.parent.children).to.have.ordered.members([left, right]);
    expect(tracker.steps.map((each) => each.label)).to.eql([undefined, 'a', 'b', 'left', 'right']);
    expect(left.metadata).to.eql({ pass: 'rename' });
  });

  it('jumps to another branch through the common ancestor', () => {
    const { left } = fork();
    const heard = [];
    tracker.events$.subscribe((event) => heard.push(`${event.kind} ${event.step.label}`));
    ir.events.length = 0;
    tracker.goTo(left);
    expect(name()).to.equal('left');
    expect(heard).to.eql(['undo right', 'redo left']);
    expect(ir.events).to.have.length(2);
  });

  const stepOfThree = () => (tracker.transact(() => ['one', 'two', 'three'].forEach(step)), tracker.currentStep);

  it('visits a labelled position inside a step, and redoes the rest from there', () => {
    tracker.goTo(stepOfThree().positions[1]);
    expect(name()).to.equal('two');
    tracker.redo();
    expect(name()).to.equal('three');
  });

  it('can branch from a position inside a step', () => {
    const whole = stepOfThree();
    const [one, two] = whole.positions;
    tracker.goTo(one);
    const side = step('side');
    const visits = [two, side, whole, one].map((target) => (tracker.goTo(target), name()));
    expect(visits).to.eql(['two', 'side', 'three', 'one']);
    tracker.undo();
    expect(name()).to.equal('x');
  });

  it('is bounded over all branches, and drops abandoned ones first', () => {
    tracker.dispose();
    tracker = new Tracker(ir.context, { historyLimit: 3 });
    const abandoned = step('abandoned');
    tracker.undo();
    ['a', 'b', 'c'].forEach(step);
    expect(tracker.steps.map((each) => each.label)).to.eql([undefined, 'a', 'b', 'c']);
    expect(() => tracker.goTo(abandoned)).to.throw(TrackerError, 'not in this history');
  });

  it('can be cleared, which leaves the state as it is', () => {
    ['a', 'b', 'c'].forEach(step);
    tracker.undo();
    tracker.clearHistory();
    expect(tracker.steps).to.have.length(1);
    expect(tracker.undo()).to.equal(false);
    expect(tracker.redo()).to.equal(false);
    expect(name()).to.equal('b');
  });

  it('tells of checkpoints, accepts and reverts', () => {
    const heard = [];
    tracker.events$.subscribe(({ kind, checkpoint }) => heard.push(`${kind} ${checkpoint.label} ${tracker.depth}`));
    tracker.transact(() => tracker.checkpoint('inner').revert(), { label: 'outer' });
    expect(heard).to.eql(['checkpoint outer 1', 'checkpoint inner 2', 'revert inner 1', 'accept outer 0']);
  });
});

describe('applying reverted changes', () => {
  const TWO = ['f', 'g'].map(
    (name) =>
      `define i32 @${name}() {\n  %${name}1 = load i32, ptr @v\n  %${name}2 = add i32 %${name}1, 0\n  ret i32 %${name}2\n}`,
  );
  let ir;
  beforeEach(() => (ir = load(`@v = global i32 0\n${TWO.join('\n')}`)));
  const tryOut = (edit) => {
    using checkpoint = ir.tracker.checkpoint();
    edit();
    return checkpoint.changes;
  };
  const reload = (name) => () => {
    const builder = new LlvmBuilder(ir.context);
    builder.setInsertionPoint(InsertionPoint.before(ir.op(name)));
    ir.op(name).replaceWith(builder.load(builder.types.i32, ir.value('v')));
  };

  it('combines winners that were found separately in two functions, with the same objects', () => {
    const winners = ['f2', 'g2'].map((name) => tryOut(reload(name)));
    expect(ir.roundTrip(() => winners.forEach((changes) => ir.tracker.apply(changes)))).not.to.include('add');
    expect([ir.op('f1').next, ir.op('g1').next]).to.have.ordered.members(winners.map(([first]) => first.node));
    expect(ir.problems()).to.eql([]);
    expect(ir.value('v').uses).to.have.length(4);
  });

  const CONFLICTS = {
    'an operand that was set since': () => ir.op('f2').next.setOperand(0, ir.int(1)),
    'a new use of what it erases': () =>
      ir
        .op('f2')
        .clone(new Map([[ir.value('f1'), ir.value('f2')]]))
        .insertAfter(ir.op('f2')),
    'itself, a second time': (changes) => ir.tracker.apply(changes),
  };
  for (const [what, interfere] of Object.entries(CONFLICTS)) {
    it(`refuses whole a conflict with ${what}`, () => {
      const changes = tryOut(reload('f2'));
      interfere(changes);
      ir.expectRefused('conflict', 'has changed since', () => ir.tracker.apply(changes));
    });
  }
});

describe('applying changes from another context', () => {
  it('is refused, and changes neither', () => {
    const [own, other] = [load(), load()];
    const checkpoint = other.tracker.checkpoint();
    other.value('x').setName('foreign');
    checkpoint.revert();
    own.expectRefused('foreign-context', /another context/, () => own.tracker.apply(checkpoint.changes));
    expect(other.value('x').name).to.equal('x');
  });
});

describe('summarize', () => {
  it('nets out what was inserted and erased, moved and moved back, or set and set back', () => {
    const { tracker, op, value } = load();
    const checkpoint = tracker.checkpoint();
    const [passing, staying] = [op('x').clone(), op('x').clone()];
    for (const each of [passing, staying]) each.insertBefore(op('x'));
    staying.setOperand(0, value('b'));
    passing.erase();
    op('step').moveAfter(op('done'));
    op('step').moveBefore(op('done'));
    op('y').setOperand(0, value('a'));
    value('a').replaceUsesWithIf(value('x'), (use) => use.user === op('y'));
    op('z').moveBefore(op('y'));
    op('z').setAttribute('nsw', true);
    op('unused').erase();
    const { inserted, removed, moved, changed } = summarize(checkpoint.changes);
    const names = (nodes) => [...nodes].map((node) => node.result.name);
    expect(names(inserted)).to.eql(['x']);
    expect(names(removed)).to.eql(['unused']);
    expect(names(moved)).to.eql(['z']);
    expect(names(changed)).to.eql(['z']);
  });
});
