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

  it('starts a branch after an undo, loses nothing, and jumps through the common ancestor', () => {
    const [, , left] = ['a', 'b', 'left'].map(step);
    tracker.undo();
    const right = step('right');
    const heard = [];
    tracker.events$.subscribe((event) => heard.push(`${event.kind} ${event.step.label}`));
    ir.events.length = 0;
    tracker.goTo(left);
    expect([name(), heard, ir.events.length]).to.eql(['left', ['undo right', 'redo left'], 2]);
    expect(left.parent.children).to.have.ordered.members([left, right]);
    expect(tracker.steps.map((each) => each.label)).to.eql([undefined, 'a', 'b', 'left', 'right']);
    expect(left.metadata).to.eql({ pass: 'rename' });
  });

  it('visits a labelled position inside a step, and can branch from there', () => {
    const whole = (tracker.transact(() => ['one', 'two', 'three'].forEach(step)), tracker.currentStep);
    const [one, two] = whole.positions;
    tracker.goTo(two);
    expect([name(), tracker.redo(), name()]).to.eql(['two', true, 'three']);
    tracker.goTo(one);
    const side = step('side');
    const visits = [two, side, whole, one].map((target) => (tracker.goTo(target), name()));
    expect([...visits, tracker.undo(), name()]).to.eql(['two', 'side', 'three', 'one', true, 'x']);
  });

  it('is bounded over all branches, drops abandoned ones first, and can be cleared', () => {
    tracker.dispose();
    tracker = new Tracker(ir.context, { historyLimit: 3 });
    const abandoned = step('abandoned');
    tracker.undo();
    ['a', 'b', 'c'].forEach(step);
    expect(tracker.steps.map((each) => each.label)).to.eql([undefined, 'a', 'b', 'c']);
    expect(() => tracker.goTo(abandoned)).to.throw(TrackerError, 'not in this history');
    tracker.undo();
    tracker.clearHistory();
    expect([tracker.steps.length, tracker.undo(), tracker.redo(), name()]).to.eql([1, false, false, 'b']);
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
    expect([ir.problems(), ir.value('v').uses.length]).to.eql([[], 4]);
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
    const names = Object.values(summarize(checkpoint.changes)).map((nodes) =>
      [...nodes].map((node) => node.result.name),
    );
    expect(names).to.eql([['x'], ['unused'], ['z'], ['z']]);
  });
});
