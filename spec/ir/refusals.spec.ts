import { expect } from 'chai';
import {
  Block,
  cloneBlocks,
  EditError,
  eraseBlocks,
  eraseOperations,
  InsertionPoint,
  Operation,
} from '../../lib/index.js';
import { loadWithToys, toy } from '../support/nodes.js';

describe('a refused edit says what, to which node, and why', () => {
  let ir, op, value, block, make, makeBlock, nest, jump, erased, i32;
  let x, a, one, loose, gone, looseBlock, goneBlock, looseArgument, goneArgument;
  let other;
  before(() => (other = loadWithToys()));
  beforeEach(() => {
    ({ op, value, block, make, makeBlock, nest, jump, erased, i32 } = ir = loadWithToys());
    [x, a, one] = [op('x'), value('a'), block('one')];
    [loose, looseBlock, looseArgument] = [make('loose'), makeBlock('loose'), a.clone()];
    [gone, goneBlock, goneArgument] = [make('gone', [a]), makeBlock('gone'), a.clone()].map(erased);
  });

  const X = "'add' %x in @f";
  const ONE = 'block %one in @f';
  const A = 'argument %a in @f';
  const IS_ERASED = 'it has been erased';
  const IS_ATTACHED = 'it is attached already; move it instead';
  const FOREIGN = 'belongs to another context';
  const BAD_PARTS = 'it needs a name, and a count of regions from 0 up';
  const BAD_TYPE =
    "one of its result types is no Type of this package: get types from a dialect, as from mlirType(context, 'i32')";
  const BAD_ATTRIBUTE =
    "attribute 'n' must be a string, a number, a bigint, a boolean, a type, metadata, or an array of those";

  /** Each row has the whole message and the edit. A third item prepares, and what it returns is given to the edit. */
  const REFUSALS = {
    erased: [
      [`cannot insert 'gone': ${IS_ERASED}`, () => gone.insertAtEnd(one)],
      [`cannot move 'gone': ${IS_ERASED}`, () => gone.moveAfter(x)],
      [`cannot remove 'gone': ${IS_ERASED}`, () => gone.remove()],
      [`cannot erase 'gone': ${IS_ERASED}`, () => gone.erase()],
      [`cannot erase 'gone': ${IS_ERASED}`, () => eraseOperations([loose, gone])],
      [`cannot clone 'gone': ${IS_ERASED}`, () => gone.clone()],
      [`cannot replace 'gone': ${IS_ERASED}`, () => gone.replaceWith(a)],
      [`cannot set an operand of 'gone': ${IS_ERASED}`, () => gone.setOperand(0, a)],
      [`cannot add an operand to 'gone': ${IS_ERASED}`, () => gone.insertOperand(0, a)],
      [`cannot add a successor to 'gone': ${IS_ERASED}`, () => gone.insertSuccessor(0, one)],
      [`cannot remove an operand of 'gone': ${IS_ERASED}`, () => gone.removeOperand(0)],
      [`cannot set an attribute of 'gone': ${IS_ERASED}`, () => gone.setAttribute('n', 1)],
      [`cannot rename the result of 'gone': ${IS_ERASED}`, () => gone.result.setName('n')],
      [`cannot retype the result of 'gone': ${IS_ERASED}`, () => gone.result.setType(i32)],
      [`cannot erase block %gone: ${IS_ERASED}`, () => goneBlock.erase()],
      [`cannot erase block %gone: ${IS_ERASED}`, () => eraseBlocks([looseBlock, goneBlock])],
      [`cannot insert into block %gone: ${IS_ERASED}`, () => InsertionPoint.atEnd(goneBlock)],
      [`cannot erase argument %a: ${IS_ERASED}`, () => goneArgument.erase()],
      ["cannot insert 'loose': block %gone has been erased", () => loose.insertAtEnd(goneBlock)],
      ["cannot insert 'loose': 'gone' has been erased", () => loose.insertAfter(gone)],
      [`cannot move ${X}: block %gone has been erased`, () => x.moveToEnd(goneBlock)],
      ["cannot create 'new': the result of 'gone' has been erased", () => make('new', [a, gone.result])],
      ["cannot create 'jump': block %gone has been erased", () => jump(goneBlock)],
      ['cannot insert argument %a: block %gone has been erased', () => looseArgument.insertInto(goneBlock)],
      ['cannot clone block %loose: block %gone has been erased', () => cloneBlocks([looseBlock, goneBlock])],
      [`cannot clone ${ONE}: block %gone has been erased`, () => one.clone(new Map([[block('exit'), goneBlock]]))],
      [
        "cannot clone block %two in @f: the result of 'gone' has been erased",
        () => block('two').clone(new Map([[value('y'), gone.result]])),
      ],
      [
        "cannot insert block %loose: 'nest' has been erased",
        (region) => looseBlock.insertAtEnd(region),
        () => erased(nest('nest', makeBlock('in'))).regions[0],
      ],
      ...[0, 1, 2, 3].map((index) => [
        `cannot insert 'user${index}': it uses the result of 'loose', which has been erased`,
        (user) => user.insertBefore(x),
        () => [make(`user${index}`, [a, a, a, a].with(index, loose.result)), loose.erase()][0],
      ]),
      [
        "cannot insert 'jump': it uses block %loose, which has been erased",
        (user) => user.insertBefore(x),
        () => [jump(looseBlock, a, a, a), looseBlock.erase()][0],
      ],
      ...[
        [
          "cannot insert 'user': it uses the result of 'global' %g, which has been erased",
          (user) => user.insertBefore(x),
        ],
        ["cannot create 'new': the result of 'global' %g has been erased", (user) => make('new', user.operands)],
      ].map(([message, edit]) => [
        message,
        edit,
        () => [make('user', op('table').operands), eraseOperations([op('table'), op('g'), block('two').first])][0],
      ]),
    ],
    detached: [
      ["cannot remove 'loose': it is detached", () => loose.remove()],
      ["cannot move 'loose': it is detached", () => loose.moveToEnd(one)],
      ["cannot replace 'loose': it is detached", () => loose.replaceWith(make('new'))],
      ["cannot insert before 'loose': it is detached", () => InsertionPoint.before(loose)],
      ["cannot insert after 'loose': it is detached", () => InsertionPoint.after(loose)],
      ['cannot remove block %loose: it is detached', () => looseBlock.remove()],
      ['cannot move block %loose: it is detached', () => looseBlock.moveAfter(one)],
      ['cannot split block %loose: it is detached', () => looseBlock.splitBefore(x)],
      ['cannot merge block %loose: it is detached', () => looseBlock.mergeIntoPredecessor()],
      ['cannot remove argument %a: it is detached', () => looseArgument.remove()],
      ['cannot move argument %a: it is detached', () => looseArgument.moveTo(one, 0)],
      ...['Before', 'After'].flatMap((side) => [
        ["cannot insert 'new': 'loose' is detached, so it marks no place", () => make('new')[`insert${side}`](loose)],
        [`cannot move ${X}: 'loose' is detached, so it marks no place`, () => x[`move${side}`](loose)],
        [
          'cannot insert block %new: block %loose is detached, so it marks no place',
          () => makeBlock('new')[`insert${side}`](looseBlock),
        ],
        [`cannot move ${ONE}: block %loose is detached, so it marks no place`, () => one[`move${side}`](looseBlock)],
      ]),
    ],
    attached: [
      [`cannot insert ${X}: ${IS_ATTACHED}`, () => x.insertAtEnd(one)],
      [`cannot insert ${ONE}: ${IS_ATTACHED}`, () => one.insertAtEnd(one.region)],
      [`cannot insert ${A}: ${IS_ATTACHED}`, () => a.insertInto(one)],
    ],
    cycle: [
      ["cannot move 'function' @f: the place is inside it", () => op('f').moveToEnd(one)],
      [
        "cannot insert 'nest': the place is inside it",
        (outer) => outer.insertAtEnd(looseBlock),
        () => nest('nest', looseBlock),
      ],
      [
        'cannot insert block %outer: the place is inside it',
        (outer) => outer.insertAfter(looseBlock),
        () => makeBlock('outer', [nest('nest', looseBlock)]),
      ],
    ],
    'foreign-context': [
      [`cannot insert 'loose': ${ONE} ${FOREIGN}`, () => loose.insertAtEnd(other.block('one'))],
      [`cannot insert 'loose': ${X} ${FOREIGN}`, () => loose.insertBefore(other.op('x'))],
      [`cannot replace ${X}: the result of 'new' ${FOREIGN}`, () => x.replaceWith(other.make('new'))],
      [`cannot insert 'new': ${ONE} ${FOREIGN}`, () => one.last.replaceWith(other.make('new', [], { results: 0 }))],
      [`cannot create 'new': i32 ${FOREIGN}`, () => make('new', [], { resultTypes: [other.i32] })],
      [`cannot create 'new': i32 ${FOREIGN}`, () => make('new', [], { resultTypes: [i32, other.i32] })],
      [`cannot create block: i32 ${FOREIGN}`, () => new Block(ir.context, { argumentTypes: [other.i32] })],
      [`cannot add an argument to ${ONE}: i32 ${FOREIGN}`, () => one.addArgument(other.i32)],
      [`cannot retype ${A}: i32 ${FOREIGN}`, () => a.setType(other.i32)],
      [`cannot move ${ONE}: 'function' @f ${FOREIGN}`, () => one.moveToEnd(other.block('one').region)],
      [`cannot erase ${ONE}: it ${FOREIGN}`, () => eraseBlocks([looseBlock, other.block('one')])],
      [`cannot erase ${X}: it ${FOREIGN}`, () => eraseOperations([loose, other.op('x')])],
      [`attribute 'n' ${FOREIGN}`, () => x.setAttribute('n', [other.i32])],
    ],
    'out-of-range': [
      ["cannot read an operand of 'loose': index 0 is out of range (there are none)", () => loose.operand(0)],
      ["cannot read an operand of 'new': index 1 is out of range (0 to 0)", () => make('new', [a]).operand(1)],
      [`cannot set an operand of ${X}: index -1 is out of range (0 to 1)`, () => x.setOperand(-1, a)],
      [`cannot add an operand to ${X}: index 3 is out of range (0 to 2)`, () => x.insertOperand(3, a)],
      [`cannot remove an operand of ${X}: index 2 is out of range (0 to 1)`, () => x.removeOperand(2)],
      ["cannot read a successor of 'br' in @f: index 1 is out of range (0 to 0)", () => one.last.successor(1)],
      ["cannot set a successor of 'br' in @f: index 1 is out of range (0 to 0)", () => one.last.setSuccessor(1, one)],
      ["cannot remove a successor of 'br' in @f: index 1 is out of range (0 to 0)", () => one.last.removeSuccessor(1)],
      [`cannot move ${A}: index 2 is out of range (0 to 1)`, () => a.moveTo(a.block, 2)],
      [`cannot move ${A}: index 1 is out of range (0 to 0)`, () => a.moveTo(one, 1)],
      ['cannot insert argument: index 3 is out of range (0 to 2)', () => a.block.addArgument(i32, 3)],
      ["cannot take the one result of 'br' in @f: it has 0", () => one.last.result],
      ["cannot take the one result of 'pair': it has 2", () => make('pair', [], { results: 2 }).result],
    ],
    'type-mismatch': [
      [`cannot set an operand of ${X}: the replacement has type ptr, not i32`, () => x.setOperand(0, value('g'))],
      [
        `cannot replace the uses of ${A}: the replacement has type ptr, not i32`,
        () => a.replaceAllUsesWith(value('g')),
      ],
      [`cannot replace ${X}: the replacement has type ptr, not i32`, () => x.replaceWith(value('g'))],
      [`cannot replace ${X}: it has 1 results, and the replacement has 2`, () => x.replaceWith([a, a])],
      [
        'cannot merge block %next in @f: the replacement has type i32, not ptr',
        () => block('next').mergeIntoPredecessor(),
        () => value('only').setType(value('g').type),
      ],
    ],
    'name-clash': [
      ["cannot rename the result of 'global' @g: the module already has a global @h", () => value('g').setName('h')],
      ["cannot insert 'global' %g: the module already has a global @g", () => op('g').clone().insertAfter(op('h'))],
      ["cannot insert 'global' %g: the module already has a global @g", () => op('h').replaceWith(op('g').clone())],
      [
        "cannot move 'add' %g in @f: the module already has a global @g",
        () => x.moveAfter(op('h')),
        () => x.result.setName('g'),
      ],
    ],
    'in-use': [
      [`cannot erase ${A}: it is still used by ${X}`, () => a.erase()],
      [`cannot erase ${ONE}: it is still used by 'switch' in @f`, () => one.erase()],
      [
        "cannot erase block %loose in @f: it is still used by 'jump' in @f",
        () => looseBlock.erase(),
        () => (looseBlock.insertAfter(one), jump(looseBlock).insertAtEnd(one)),
      ],
      [`cannot erase block %entry in @f: it is still used by 'phi' %i in @f`, () => block('entry').erase()],
      [
        `cannot erase block %new in @f: argument in @f is still used by ${X}`,
        (fresh) => fresh.erase(),
        () => {
          const fresh = makeBlock('new', [], 1);
          fresh.insertAfter(one);
          x.setOperand(0, fresh.arguments[0]);
          return fresh;
        },
      ],
      ...[(outer) => outer.erase(), (outer) => outer.replaceWith(a)].map((edit) => [
        `cannot erase 'nest' in @f: the result of 'loose' is still used by ${X}`,
        edit,
        () => {
          const outer = nest('nest', makeBlock('in', [loose]));
          outer.insertBefore(x);
          x.setOperand(0, loose.result);
          return outer;
        },
      ]),
      [
        `cannot erase 'pair' in @f: it is still used by ${X}`,
        (pair) => pair.erase(),
        () => {
          const pair = make('pair', [], { results: 2 });
          pair.insertBefore(x);
          x.setOperand(0, pair.results[1]);
          return pair;
        },
      ],
      [`cannot replace ${X}: the replacement needs the result of ${X}`, () => x.replaceWith(x.result)],
      [
        "cannot replace 'nest': the replacement needs argument",
        (outer) => outer.replaceWith(outer.regions[0].first.arguments),
        () => nest('nest', makeBlock('in', [], 1)),
      ],
      [
        "cannot replace 'global' @g: the replacement needs the result of 'global' @g",
        () => op('g').replaceWith(op('table').operand(0).references[0]),
      ],
      [
        "cannot replace 'outer': the replacement needs 'inner'",
        (outer) => outer.replaceWith(looseBlock.first),
        () => {
          const outer = make('outer', [], { results: 0, regions: 1 });
          looseBlock.insertAtEnd(outer.regions[0]);
          make('inner', [], { results: 0 }).insertAtEnd(looseBlock);
          return outer;
        },
      ],
      [
        "cannot merge block %next in @f: it is still used by 'jump' in @f",
        () => block('next').mergeIntoPredecessor(),
        () => jump(block('next')).insertBefore(x),
      ],
    ],
    'invalid-argument': [
      [`cannot create '7': ${BAD_PARTS}`, () => Operation.create(ir.context, toy, 7)],
      [`cannot create 'new': ${BAD_TYPE}`, () => make('new', [], { resultTypes: [i32, 'i32'] })],
      [`cannot create 'new': ${BAD_PARTS}`, () => make('new', [], { regions: -1 })],
      ["cannot create 'new': expected a value, not undefined", () => make('new', [undefined])],
      [`cannot create 'new': expected a value, not ${X}`, () => make('new', [x])],
      [`cannot insert 'loose': expected an operation, not ${ONE}`, () => loose.insertBefore(one)],
      [`cannot insert 'loose': expected a block, not ${X}`, () => loose.insertAtEnd(x)],
      [`cannot move ${X}: expected an operation, not null`, () => x.moveBefore(null)],
      [`cannot add an operand to ${X}: expected a value, not ${ONE}`, () => x.insertOperand(0, one)],
      [`cannot set a successor of 'br' in @f: expected a block, not ${A}`, () => one.last.setSuccessor(0, a)],
      [`cannot move ${ONE}: expected a block, not ${X}`, () => one.moveBefore(x)],
      [`cannot move ${ONE}: expected a region`, () => one.moveToEnd(block('two'))],
      ['cannot insert block %loose: expected a region', () => looseBlock.insertAtEnd(undefined)],
      ['cannot insert block %loose: expected a region', () => looseBlock.insertAtEnd({ parent: {} })],
      [`cannot order ${X}: it does not share a block with 'br' in @f`, () => x.isBefore(one.last)],
      ["cannot order 'loose': it does not share a block with 'new'", () => loose.isBefore(make('new'))],
      [`cannot rename ${A}: a name is a string without a null character`, () => a.setName('a\0')],
      [`cannot rename ${A}: a name is a string without a null character`, () => a.setName(1)],
      [`cannot retype ${A}: expected a type, not i8`, () => a.setType('i8')],
      ['cannot rename i32 1: a constant is immutable', () => ir.int(1).setName('one')],
      ['cannot replace the uses of i32 1: a constant has no use list', () => ir.int(1).replaceAllUsesWith(a)],
      [`cannot set an attribute of ${X}: its name must be a string`, () => x.setAttribute(1, 1)],
      ...[Symbol(), null, {}].map((content) => [BAD_ATTRIBUTE, () => x.setAttribute('n', content)]),
      [BAD_ATTRIBUTE, () => x.setAttribute('n', [one])],
      [`cannot split ${ONE}: expected an operation, not undefined`, () => one.splitBefore()],
      [`cannot split ${ONE}: ${X} is not in it`, () => one.splitBefore(x)],
      ['cannot split block %loop in @f: its phis must stay at its start', () => block('loop').splitBefore(op('i'))],
      ['cannot split block: a module has one block', () => op('h').block.splitBefore(op('h'))],
      [
        'cannot merge block %entry in @f: it needs exactly one predecessor, other than itself',
        () => block('entry').mergeIntoPredecessor(),
      ],
      [
        'cannot merge block %loose in @f: it needs exactly one predecessor, other than itself',
        () => looseBlock.mergeIntoPredecessor(),
        () => (looseBlock.insertAfter(one), jump(looseBlock).insertAtEnd(looseBlock)),
      ],
      [
        'cannot merge block %loose in @f: its predecessor is nested in it',
        () => looseBlock.mergeIntoPredecessor(),
        () => (looseBlock.insertAfter(one), nest('nest', makeBlock('in', [jump(looseBlock)])).insertAtEnd(looseBlock)),
      ],
      [`cannot merge ${ONE}: 'switch' in @f is not a plain branch`, () => one.mergeIntoPredecessor()],
      [
        'cannot merge block %next in @f: the branch does not pass one value for each argument',
        () => block('next').mergeIntoPredecessor(),
        () => block('next').addArgument(i32),
      ],
      [
        'cannot merge block %next in @f: each of its phis needs exactly one entry',
        () => block('next').mergeIntoPredecessor(),
        () => (op('only').clone().insertAfter(op('only')), op('only').insertOperand(0, a)),
      ],
      [
        "cannot merge block %next in @f: it is entered with its own value, the result of 'phi' %only in @f",
        () => block('next').mergeIntoPredecessor(),
        () => op('only').setOperand(0, value('only')),
      ],
    ],
  };

  for (const [code, rows] of Object.entries(REFUSALS)) {
    rows.forEach(([message, edit, prepare], index) => {
      it(`${code} ${index + 1}: ${message}`, () => {
        const prepared = prepare?.();
        const count = ir.events.length;
        expect(() => edit(prepared))
          .to.throw(EditError)
          .that.includes({ name: 'EditError', code, message });
        expect(ir.events).to.have.length(count);
      });
    });
  }

  it('and holds that node', () => {
    expect(() => x.erase())
      .to.throw()
      .with.property('subject', x);
  });
});
