import { expect } from 'chai';
import { eraseOperations } from '../../lib/index.js';
import { loadWithToys } from '../support/nodes.js';

describe('applying a change after another edit', () => {
  let ir, op, value, block, make, makeBlock, nest, jump, i32;
  let x, a, b, unused, one, two, spare, inner, holder, extra, loose, looseBlock, looseArgument;
  beforeEach(() => {
    ({ op, value, block, make, makeBlock, nest, jump, i32 } = ir = loadWithToys());
    [x, a, b, unused, one, two] = [op('x'), value('a'), value('b'), op('unused'), block('one'), block('two')];
    // These are in the function, and nothing uses them.
    [spare, inner] = [makeBlock('spare', [], 1), makeBlock('inner')];
    [holder, extra] = [nest('holder', inner), spare.arguments[0]];
    spare.insertAfter(one);
    holder.insertAtEnd(one);
    [loose, looseBlock, looseArgument] = [make('loose', [a]), makeBlock('loose'), a.clone()];
  });

  const insertLoose = () => loose.insertBefore(x);
  const pointer = () => value('g').type;

  /** For each edit that is tried and reverted: the later edits that conflict with it, and those that leave room for it. */
  const CASES = {
    'inserting an operation': {
      edit: () => loose.insertBefore(unused),
      conflicts: [insertLoose, () => loose.erase(), () => unused.moveToEnd(one), () => unused.erase()],
      fits: [() => unused.moveBefore(x), () => loose.setOperand(0, b)],
    },
    'appending an operation': {
      edit: () => loose.insertAtEnd(spare),
      conflicts: [() => spare.erase(), () => (loose.setOperand(0, unused.result), unused.erase())],
      fits: [() => unused.moveToEnd(spare)],
    },
    'inserting a global': {
      edit: () => (loose.result.setName('new'), loose.insertAfter(op('f'))),
      conflicts: [() => value('h').setName('new')],
      fits: [() => value('h').setName('other')],
    },
    'inserting an operation for a moment': {
      edit: () => (loose.insertAtEnd(spare), loose.remove()),
      fits: [() => (loose.setOperand(0, unused.result), unused.erase())],
    },
    'removing an operation': {
      edit: () => unused.remove(),
      conflicts: [() => unused.moveToEnd(one), () => unused.remove()],
      fits: [() => unused.moveBefore(x), () => x.setOperand(0, unused.result)],
    },
    'erasing an operation': { edit: () => unused.erase(), conflicts: [() => x.setOperand(0, unused.result)] },
    'erasing a container': {
      edit: () => holder.erase(),
      conflicts: [() => looseBlock.insertAfter(inner), () => loose.insertAtEnd(inner)],
    },
    'erasing a detached operation': {
      edit: () => loose.erase(),
      conflicts: [insertLoose, () => loose.erase(), () => x.setOperand(0, loose.result)],
      fits: [() => loose.setOperand(0, b)],
    },
    'moving an operation': {
      edit: () => op('z').moveBefore(x),
      conflicts: [
        () => op('z').moveAfter(unused),
        () => x.moveToEnd(one),
        () => [op('z'), unused].forEach((each) => each.moveToEnd(one)),
      ],
      fits: [insertLoose],
    },
    'moving a container': { edit: () => holder.moveToEnd(spare), conflicts: [() => spare.moveAfter(inner)] },
    'inserting a block': {
      edit: () => looseBlock.insertBefore(spare),
      conflicts: [
        () => looseBlock.insertAfter(two),
        () => looseBlock.erase(),
        () => spare.remove(),
        () => spare.moveAfter(inner),
      ],
      fits: [() => spare.moveAfter(two)],
    },
    'appending a block': {
      edit: () => looseBlock.insertAfter(inner),
      conflicts: [() => holder.erase(), () => holder.moveToEnd(looseBlock)],
      fits: [() => inner.erase()],
    },
    'moving a block': {
      edit: () => spare.moveBefore(one),
      conflicts: [() => spare.moveAfter(two), () => spare.remove()],
      fits: [() => looseBlock.insertBefore(one)],
    },
    'removing a block': {
      edit: () => spare.remove(),
      conflicts: [() => spare.moveAfter(inner)],
      fits: [() => spare.moveAfter(two)],
    },
    'erasing a block': {
      edit: () => spare.erase(),
      conflicts: [() => jump(spare).insertAtEnd(one), () => loose.insertAtEnd(spare)],
      fits: [() => spare.addArgument(i32)],
    },
    'erasing a detached block': {
      edit: () => looseBlock.erase(),
      conflicts: [() => looseBlock.insertAfter(one)],
      fits: [insertLoose],
    },
    'inserting an argument': {
      edit: () => looseArgument.insertInto(spare, 1),
      conflicts: [
        () => looseArgument.insertInto(one),
        () => looseArgument.erase(),
        () => extra.erase(),
        () => spare.erase(),
      ],
      fits: [() => spare.addArgument(i32)],
    },
    'moving an argument': {
      edit: () => a.moveTo(a.block, 1),
      conflicts: [() => a.block.addArgument(i32, 0), () => b.remove()],
      fits: [() => a.block.addArgument(i32)],
    },
    'erasing an argument': {
      edit: () => extra.erase(),
      conflicts: [() => x.setOperand(0, extra)],
      fits: [insertLoose],
    },
    'erasing a detached argument': {
      edit: () => looseArgument.erase(),
      conflicts: [() => looseArgument.insertInto(one)],
    },
    'setting an operand': {
      edit: () => unused.setOperand(0, extra),
      conflicts: [
        () => unused.setOperand(0, b),
        () => unused.insertOperand(0, x.result),
        () => unused.erase(),
        () => extra.erase(),
      ],
      fits: [() => unused.setOperand(1, b), () => (unused.remove(), extra.erase())],
    },
    'setting an operand that is then taken out': {
      edit: () => (unused.setOperand(0, extra), unused.removeOperand(0)),
      fits: [() => extra.erase()],
    },
    'adding an operand': {
      edit: () => unused.insertOperand(2, extra),
      conflicts: [
        () => unused.removeOperand(0),
        () => unused.erase(),
        () => extra.erase(),
        (changes) => ir.tracker.apply(changes),
      ],
      fits: [() => unused.insertOperand(0, b)],
    },
    'removing an operand': {
      edit: () => unused.removeOperand(0),
      conflicts: [() => unused.setOperand(0, b), () => unused.insertOperand(0, x.result), () => unused.erase()],
      fits: [() => unused.removeOperand(1)],
    },
    'replacing uses': {
      edit: () => b.replaceAllUsesWith(extra),
      conflicts: [() => x.setOperand(1, a), () => x.remove(), () => x.removeOperand(1), () => extra.erase()],
      fits: [() => unused.setOperand(0, b)],
    },
    'renaming a value': {
      edit: () => extra.setName('h'),
      conflicts: [() => extra.setName('other'), () => extra.erase()],
      fits: [() => b.setName('h')],
    },
    'renaming a global': { edit: () => value('g').setName('new'), conflicts: [() => value('h').setName('new')] },
    retyping: {
      edit: () => extra.setType(pointer()),
      conflicts: [() => extra.setType(pointer()), () => extra.erase()],
      fits: [() => extra.setName('new')],
    },
    'setting an attribute': {
      edit: () => unused.setAttribute('n.n', 1),
      conflicts: [() => unused.setAttribute('n.n', 2), () => eraseOperations([unused])],
      fits: [() => unused.setAttribute('other.n', 2)],
    },
  };

  function tryOut(edit) {
    using checkpoint = ir.tracker.checkpoint();
    edit();
    return checkpoint.changes;
  }

  for (const [title, { edit, conflicts = [], fits = [] }] of Object.entries(CASES)) {
    conflicts.forEach((interfere, index) => {
      it(`refuses ${title} after conflict ${index + 1}`, () => {
        const changes = tryOut(edit);
        interfere(changes);
        ir.expectRefused('conflict', 'touches something that has changed since', () => ir.tracker.apply(changes));
      });
    });
    [() => {}, ...fits].forEach((interfere, index) => {
      it(`makes ${title} again after ${index === 0 ? 'no edit' : `harmless edit ${index}`}`, () => {
        const changes = tryOut(edit);
        interfere();
        const before = ir.snapshot();
        const again = tryOut(() => ir.tracker.apply(changes));
        const outline = ({ origin, kind, target, erased }) => [origin, kind, target, erased];
        expect(again.map(outline)).to.eql(changes.map(outline));
        ir.expectAt(before);
      });
    });
  }

  it('keeps an attribute that was set since', () => {
    x.setAttribute('last.n', 1);
    const reordered = tryOut(() => (x.setAttribute('nsw', undefined), x.setAttribute('nsw', true)));
    x.setAttribute('new.n', 2);
    ir.tracker.apply(reordered);
    expect([...x.attributes.keys()]).to.eql(['last.n', 'new.n', 'nsw']);
  });

  it('puts an attribute back in its place if no other was set since', () => {
    x.setAttribute('last.n', 1);
    tryOut(() => x.setAttribute('nsw', undefined));
    const putBack = ir.events.at(-1);
    x.setAttribute('nsw', undefined);
    ir.tracker.apply([putBack]);
    expect([...x.attributes.keys()]).to.eql(['nsw', 'last.n']);
  });

  it('brings back what was erased, from the events of a revert', () => {
    const eraseAll = () => [unused, extra, spare].forEach((node) => node.erase());
    const before = ir.text();
    tryOut(eraseAll);
    const backward = ir.events.filter((change) => change.origin === 'revert');
    eraseAll();
    ir.tracker.apply(backward);
    expect(ir.text()).to.eql(before);
    expect(unused.erased).to.equal(false);
    expect(extra.erased).to.equal(false);
    expect(spare.erased).to.equal(false);
  });

  it('refuses a list in which one change is from another context', () => {
    const other = loadWithToys();
    other.value('a').setName('foreign');
    const changes = [...tryOut(() => a.setName('new')), ...other.events];
    ir.expectRefused('foreign-context', 'made in another context', () => ir.tracker.apply(changes));
  });

  it('says which change conflicts', () => {
    const changes = tryOut(() => (a.setName('new'), unused.erase(), b.setName('other')));
    x.setOperand(0, unused.result);
    expect(() => ir.tracker.apply(changes))
      .to.throw('cannot apply the changes: number 2 of 3 (remove operation) touches something that has changed since')
      .with.property('subject', changes[1]);
  });
});
