import { expect } from 'chai';
import { Block } from '../../lib/index.js';
import { Phi, Types } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { fixture } from '../support/tools.js';

describe('verify for LLVM IR', () => {
  const FAULTS = {
    'does not dominate this use': ({ op }) => op('y').moveBefore(op('x')),
    "operand 1, the result of 'add' %step in @f, does not dominate": ({ op, value }) =>
      op('r').setOperand(1, value('step')),
    'is detached': ({ op }) => op('x').remove(),
    'does not end in a terminator': ({ block }) => block('one').last.erase(),
    'a terminator must be last': ({ op, block }) => op('unused').moveToEnd(block('entry')),
    'phis must be at the start': ({ op }) => op('i').moveAfter(op('step')),
    'it has 1 entries for the 2 edges': ({ op }) => Phi.of(op('r')).removeEntry(0),
    'is not a predecessor': ({ op, block, int }) => Phi.of(op('only')).addEntry(int(0), block('one')),
    'different values for block %entry': ({ op, int }) => op('r').setOperand(0, int(0)),
    "integer operands of its result's type": ({ context, value }) => value('unused').setType(Types.of(context).i8),
    'cannot have 3 operands': ({ op, int }) => op('x').insertOperand(0, int(0)),
    'cannot have the flag exact': ({ op }) => op('x').setAttribute('exact', true),
    'a mark of your own needs': ({ op }) => op('x').setAttribute('nsww', true),
    'a different constant': ({ block, int }) => block('entry').last.setOperand(2, int(1)),
    'an entry block cannot have predecessors': ({ block }) => block('one').last.setSuccessor(0, block('entry')),
    'only the entry block can have arguments': ({ block, value }) => block('one').addArgument(value('a').type),
    'must be directly inside a function': ({ op }) => op('unused').moveBefore(op('f')),
    'successor 0, block, is detached': ({ block, context }) => block('one').last.setSuccessor(0, new Block(context)),
    'a use list is broken': ({ value }) => (value('x')._lastUse = null),
    'its links are broken': ({ op }) => (op('y')._previous = null),
  };
  for (const [message, damage] of Object.entries(FAULTS)) {
    it(`reports: ${message}`, () => {
      const ir = load();
      expect(ir.problems()).to.eql([]);
      damage(ir);
      expect(ir.problems().join('\n')).to.include(message);
    });
  }

  it('reports a value of another function', () => {
    const { op, value, problems } = load(fixture('language.ll'));
    op('v').setOperand(0, value('to'));
    expect(problems().join('\n')).to.include('does not hold the use');
  });

  it('reports aliases that form a cycle', () => {
    const { problems } = load('@a = alias i8, ptr @b  @b = alias i8, getelementptr (i8, ptr @a, i64 1)');
    expect(problems().join('\n')).to.include('aliases cannot form a cycle');
  });

  it('reports a pad that is not unwound to', () => {
    const { op, block, problems } = load(fixture('language.ll'));
    op('itanium').regions[0].first.last.setSuccessor(0, block('pad'));
    expect(problems().join('\n')).to.include('is a pad');
  });

  it("allows an invoke's result only beyond its normal edge", () => {
    const { problems } = load(`declare i8 @g()
      define i8 @f() personality ptr @g { %r = invoke i8 @g() to label %ok unwind label %pad
      ok: ret i8 %r
      pad: landingpad i8 cleanup ret i8 %r }`);
    expect(problems()).to.have.length(1);
  });

  it('allows anything to use anything in unreachable code', () => {
    expect(load('define void @f() { ret void  dead: %x = add i8 %x, 1  br label %dead }').problems()).to.eql([]);
  });
});
