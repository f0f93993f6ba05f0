import { expect } from 'chai';
import { Block, eraseBlocks, Operation } from '../../lib/index.js';
import { llvm, Phi, print, Switch, Types } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { fixture } from '../support/tools.js';

describe('editing the IR', () => {
  let ir, op, value, block;
  beforeEach(() => ({ op, value, block } = ir = load()));
  const create = (name, ...operands) =>
    Operation.create(ir.context, llvm, name, { operands, resultTypes: [value('a').type] });

  /** Each edit, and what the text then holds. */
  const EDITS = {
    'removes the first of four switch cases': [
      () => Switch.of(block('entry').last).removeCase(0),
      '[\n    i32 2, label %two',
    ],
    'adds a switch case': [
      () => Switch.of(block('entry').last).addCase(ir.int(9), block('one')),
      'i32 9, label %one\n  ]',
    ],
    'removes the first phi entry': [() => Phi.of(op('r')).removeEntry(0), 'phi i32 [ %x, %entry ], [ %y'],
    'adds a phi entry': [() => Phi.of(op('only')).addEntry(value('a'), block('one')), '[ %z, %two ], [ %a, %one ]'],
    'sets an operand that is one of several uses': [() => op('y').setOperand(1, value('b')), 'mul i32 %x, %b'],
    'swaps operands in place': [
      () =>
        op('z')
          .operands.reverse()
          .forEach((each, at) => op('z').setOperand(at, each)),
      'sub i32 %a, %x',
    ],
    'erases one of several users': [() => op('unused').erase(), '%z = sub i32 %x, %a\n  switch'],
    'sets a successor': [() => block('one').last.setSuccessor(0, block('two')), 'one:\n  br label %two'],
    'replaces all uses': [() => value('x').replaceAllUsesWith(value('a')), 'mul i32 %a, %a'],
    'replaces some uses': [() => value('x').replaceUsesWithIf(ir.int(7), (use) => use.index === 1), 'mul i32 %x, 7'],
    'replaces an operation by a new one': [
      () => op('y').replaceWith(create('shl', value('x'), ir.int(1))),
      '%0 = shl i32 %x, 1\n  %z',
    ],
    'replaces a function by a copy of the same name': [() => op('f').replaceWith(op('f').clone()), 'define i32 @f('],
    'moves the first operation': [() => op('x').moveBefore(block('one').last), 'one:\n  %x = add'],
    'moves the only operation': [() => block('one').last.moveToEnd(block('exit')), 'ret i32 %r\n  br label %exit'],
    'removes and reinserts twice': [
      () => ['z', 'x'].forEach((anchor) => (op('unused').remove(), op('unused').insertBefore(op(anchor)))),
      'entry:\n  %unused',
    ],
    'renames a value, a block and a global': [
      () => ['a', 'entry', 'f'].forEach((name) => value(name).setName(`${name}!`)),
      '@"f!"(i32 %"a!", i32 %b) {\n"entry!":',
    ],
    'retypes a value': [() => value('unused').setType(Types.of(ir.context).i8), 'xor i32'],
    'changes flags': [
      () => (op('x').setAttribute('nuw', true), op('y').setAttribute('nsw', true)),
      'add nuw nsw i32 %a, %b\n  %y = mul nsw',
    ],
    'drops a flag': [() => op('x').setAttribute('nsw', undefined), 'add i32 %a, %b'],
    'adds and moves arguments': [
      () => (block('entry').addArgument(value('g').type, 1), value('a').moveTo(block('entry'), 2)),
      '@f(ptr %0, i32 %b, i32 %a)',
    ],
    'erases an argument': [() => (value('b').replaceAllUsesWith(value('a')), value('b').erase()), '@f(i32 %a)'],
    'moves a block': [() => block('two').moveBefore(block('one')), 'br label %next\n\none:'],
    'clones a block': [
      () => block('loop').clone().insertAtEnd(block('loop').region),
      '%i.1 = phi i32 [ 0, %entry ], [ %step.1, %loop.1 ]',
    ],
    'splits a block, and its phis follow': [
      () => block('loop').splitBefore(op('done'), 'tail'),
      '[ %step, %tail ]\n  %step = add i32 %i, 1\n  br label %tail',
    ],
    'merges a block, and its phis follow': [() => block('next').mergeIntoPredecessor(), '[ %z, %two ], [ %step'],
    'moves a global': [() => op('h').moveBefore(op('g')), '@h = global i32 1\n@g'],
    'moves an old block into a new function': [
      () => {
        const copy = op('f').clone();
        copy.result.setName('copy');
        copy.insertAfter(op('f'));
        block('one').moveToEnd(copy.regions[0]);
      },
      'one.1:\n  br label %<exit>',
    ],
    'uses the argument of a new block': [
      () => {
        const fresh = new Block(ir.context, { name: 'fresh', argumentTypes: [value('a').type] });
        fresh.insertAfter(block('exit'));
        op('y').setOperand(0, fresh.arguments[0]);
      },
      'mul i32 %0, %x',
    ],
    'erases an operation that was removed before': [
      () => (op('unused').remove(), op('unused').erase()),
      '%a\n  switch',
    ],
  };
  for (const [title, [edit, expected]] of Object.entries(EDITS)) {
    it(`${title}, and takes that back exactly`, () => expect(ir.roundTrip(edit)).to.include(expected));
  }

  it('restores the order of attributes and attachments', () => {
    const { op, roundTrip } = load(fixture('language.ll'));
    const text = roundTrip(() => ['volatile', '!tag'].forEach((name) => op('v').setAttribute(name, undefined)));
    expect(text).to.include('load atomic i32, ptr %p syncscope("singlethread") acquire, align 4\n');
  });

  it('names the true old and new place of a move', () => {
    op('x').moveToEnd(block('one'));
    const [change] = ir.events;
    expect(change).to.include({ kind: 'move', target: 'operation', node: op('x') });
    expect(change.from).to.include({ parent: block('entry'), next: op('y') });
    expect(change.to).to.include({ parent: block('one'), next: null });
  });

  it('emits nothing for an edit that changes nothing', () => {
    op('x').moveBefore(op('x'));
    op('x').moveAfter(op('x'));
    op('x').moveBefore(op('y'));
    block('one').moveBefore(block('one'));
    op('x').setOperand(0, value('a'));
    op('x').setAttribute('nsw', true);
    value('x').setName('x');
    value('x').replaceAllUsesWith(value('x'));
    value('unused').replaceAllUsesWith(value('a'));
    create('add', value('a'), value('b'));
    expect(ir.events).to.eql([]);
  });

  it('tells of each operation in an erased function, users before definitions', () => {
    const contents = [...op('f').walk()];
    const edges = contents.flatMap((each) =>
      each.results.flatMap((result) => result.users.map((user) => [user, each])),
    );
    ir.roundTrip(() => op('f').erase());
    const order = ir.events
      .filter((each) => each.target === 'operation' && each.origin === 'redo')
      .map((each) => each.node);
    expect(order).to.have.members([...contents, op('f')]);
    const late = edges.filter(([user, definition]) => order.indexOf(user) > order.indexOf(definition));
    expect(late.flat()).to.have.members([op('i'), op('step')]);
  });

  it('erases blocks that use each other', () => {
    const { block, roundTrip } = load('define void @f() { ret void  a: br label %b  b: br label %a }');
    expect(roundTrip(() => eraseBlocks([block('a'), block('b')]))).to.equal('define void @f() {\n  ret void\n}\n');
  });

  it('clones a module whose constants name later globals', () => {
    const { module } = load(fixture('language.ll'));
    expect(print(module.clone())).to.equal(fixture('language.ll'));
  });

  it('copies an array that it is given', () => {
    const list = [1, [2]];
    op('x').setAttribute('list', list);
    list[1].push(3);
    for (const move of ['undo', 'redo', 'undo', 'redo']) ir.tracker[move]();
    expect(op('x').attribute('list')).to.eql([1, [2]]);
  });

  it('walks what was there at the start, once each, whatever the loop edits', () => {
    const seen = [];
    for (const each of op('f').walk()) {
      seen.push(each);
      if (each === op('x')) op('unused').erase();
      if (each === op('y')) each.block.splitBefore(each.next);
      if (each === op('z')) each.moveToEnd(block('exit'));
    }
    expect(seen).to.have.length(15).and.not.include(op('unused'));
    expect(new Set(seen).size).to.equal(15);
  });

  it('knows the order within a block after many insertions at one spot', () => {
    const added = Array.from({ length: 40 }, () => {
      const each = create('add', value('a'), value('b'));
      each.insertBefore(op('y'));
      expect(each.isBefore(op('y'))).to.equal(true);
      expect(each.previous.isBefore(each)).to.equal(true);
      return each;
    });
    expect(added[39].isBefore(added[0])).to.equal(false);
  });

  describe('refuses, and changes nothing', () => {
    const REFUSED = [
      ['in-use', "cannot erase 'add' %x in @f: it is still used by 'mul' %y in @f", () => op('x').erase()],
      ['in-use', "used by 'switch'", () => block('one').erase()],
      ['in-use', 'argument %a in @f', () => value('a').erase()],
      ['in-use', 'the replacement needs', () => op('x').replaceWith(create('add', value('x'), value('x')))],
      ['attached', "cannot insert 'add' %x", () => op('x').insertBefore(op('z'))],
      ['attached', 'cannot insert block %one', () => block('one').insertAfter(block('two'))],
      ['detached', 'cannot move', () => create('add').moveBefore(op('x'))],
      ['detached', 'marks no place', () => op('x').moveBefore(create('add'))],
      ['cycle', "cannot move 'function' @f", () => op('f').moveBefore(op('x'))],
      ['cycle', 'the place is inside it', () => op('f').block.moveToEnd(op('f').regions[0])],
      ['foreign-context', 'another context', () => op('x').setOperand(0, load().value('a'))],
      ['foreign-context', 'another context', () => op('x').moveBefore(load().op('y'))],
      ['foreign-context', 'another context', () => create('add', load().value('a'))],
      ['foreign-context', 'another context', () => value('x').setType(load().value('a').type)],
      ['out-of-range', 'index 2 is out of range (0 to 1)', () => op('x').setOperand(2, value('a'))],
      ['out-of-range', 'index 0.5', () => op('x').removeOperand(0.5)],
      ['out-of-range', 'index -1', () => Switch.of(block('entry').last).removeCase(-1)],
      ['type-mismatch', 'has type ptr, not i32', () => value('x').replaceAllUsesWith(value('g'))],
      [
        'type-mismatch',
        'it has 1 results, and the replacement has 0',
        () => op('x').replaceWith(Operation.create(ir.context, llvm, 'fence')),
      ],
      ['name-clash', 'already has a global @h', () => value('g').setName('h')],
      ['name-clash', 'already has a global @g', () => op('g').clone().insertAfter(op('g'))],
      ['invalid-argument', 'expected a value, not undefined', () => op('x').setOperand(0, undefined)],
      ['invalid-argument', 'expected a block', () => Phi.of(op('r')).addEntry(value('a'), value('b'))],
      ['invalid-argument', "attribute 'of'", () => op('x').setAttribute('of', value('a'))],
      ['invalid-argument', 'exactly one predecessor', () => block('exit').mergeIntoPredecessor()],
      ['during-delivery', 'predicate', () => value('x').replaceUsesWithIf(value('a'), () => op('unused').erase())],
    ];
    for (const [code, message, edit] of REFUSED) it(`${code}: ${message}`, () => ir.expectRefused(code, message, edit));

    it('erased: any further use of an erased operation', () => {
      const user = create('add', value('unused'), value('a'));
      op('unused').erase();
      ir.expectRefused('erased', 'which has been erased', () => user.insertBefore(op('x')));
      ir.expectRefused('erased', 'has been erased', () => op('x').setOperand(0, value('unused')));
      ir.expectRefused('erased', 'has been erased', () => op('unused').insertBefore(op('x')));
      ir.expectRefused('erased', 'has been erased', () => op('unused').erase());
    });
  });
});
