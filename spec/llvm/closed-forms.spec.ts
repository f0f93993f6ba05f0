// One small case for each rule and each guard of scalar evolution and its expander.
import { expect } from 'chai';
import { InsertionPoint, loopsOf } from '../../lib/index.js';
import { expand, ScalarEvolution } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';

function analyse(body) {
  const ir = load(`define void @f(i8 %a, i8 %b, i1 %c, ptr %p, ptr %q) personality ptr @f { ${body} }
    declare i8 @llvm.smin.i8(i8, i8)  declare i8 @other(i8, i8)  declare i8 @my.llvm.smin.i8(i8, i8)`);
  const evolution = new ScalarEvolution(ir.op('f'));
  // Expressions are ordered by age.
  const [a, b, p] = ['a', 'b', 'p'].map((name) => evolution.of(ir.value(name)));
  return { ...ir, evolution, a, b, p, of: (name) => evolution.of(ir.value(name)) };
}

/** `%i` counts from 0, and the loop ends as `test` says. */
const inLoop = (body, test = 'icmp eq i1 %c, true', before = '') => `e: ${before} br label %l
  l: %i = phi i8 [ 0, %e ], [ %j, %l ]  ${body}  %j = add i8 %i, 1  %more = ${test}
  br i1 %more, label %l, label %out  out: ret void`;

const rows = (table) =>
  table
    .trim()
    .split('\n')
    .map((row) => row.split('=>').map((cell) => cell.trim()));

describe('the closed form of', () => {
  const FORMS = `
    %x = sub i8 %a, %a => 0
    %x = sub i8 %a, %b => (%a + (-1 * %b))
    %x = add i8 %a, %a => (2 * %a)
    %x = mul i8 %a, 0 => 0
    %x = mul i8 %a, 1 => %a
    %y = add i8 %a, 1  %x = mul i8 %y, 3 => (3 + (3 * %a))
    %y = mul i8 %a, 2  %z = mul i8 %b, 3  %x = mul i8 %y, %z => (6 * %a * %b)
    %x = udiv i8 %a, 1 => %a
    %x = udiv i8 -2, 2 => 127
    %x = udiv i8 4, 0 => (4 /u 0)
    %x = urem i8 %a, 3 => (%a + (-3 * (%a /u 3)))
    %x = shl i8 %a, 7 => (-128 * %a)
    %x = shl i8 %a, 8 => %x
    %x = shl i8 %a, -1 => %x
    %x = shl i8 %a, %b => %x
    %x = lshr i8 %a, 2 => (%a /u 4)
    %x = ashr i8 %a, 2 => %x
    %x = or disjoint i8 %a, %b => (%a + %b)
    %x = or i8 %a, %b => %x
    %x = xor i8 %a, -1 => (-1 + (-1 * %a))
    %x = xor i8 %a, 1 => %x
    %x = and i8 %a, 12 => (4 * (zext i2 (trunc i8 (%a /u 4) to i2) to i8))
    %x = and i8 %a, 5 => %x
    %x = and i8 %a, 0 => %x
    %x = freeze i8 %a => %x
    %x = sext i8 -1 to i16 => -1
    %x = zext i8 -1 to i16 => 255
    %y = zext i8 %a to i16  %x = sext i16 %y to i32 => (zext i8 %a to i32)
    %y = sext i8 %a to i16  %x = sext i16 %y to i32 => (sext i8 %a to i32)
    %y = sext i8 %a to i16  %x = zext i16 %y to i32 => (zext i16 (sext i8 %a to i16) to i32)
    %y = sext i8 %a to i32  %x = trunc i32 %y to i16 => (sext i8 %a to i16)
    %y = zext i8 %a to i32  %x = trunc i32 %y to i4 => (trunc i8 %a to i4)
    %y = add i8 %a, 17  %x = trunc i8 %y to i4 => (1 + (trunc i8 %a to i4))
    %y = mul i8 %a, 16  %x = trunc i8 %y to i4 => 0
    %y = add nsw i8 %a, 1  %x = sext i8 %y to i16 => (1 + (sext i8 %a to i16))
    %y = sub nuw i8 %a, 1  %x = zext i8 %y to i16 => (-1 + (zext i8 %a to i16))
    %y = mul nuw i8 %a, 3  %x = zext i8 %y to i16 => (3 * (zext i8 %a to i16))
    %y = add nuw i8 %a, 1  %x = sext i8 %y to i16 => (sext i8 (1 + %a) to i16)
    %y = add nsw i8 %a, 1  %x = zext i8 %y to i16 => (zext i8 (1 + %a) to i16)
    %y = shl nuw i8 %a, 3  %x = zext i8 %y to i16 => (zext i8 (8 * %a) to i16)
    %x = getelementptr { i8, i16 }, ptr %p, i8 %a, i32 1 => (2 + %p + (4 * (sext i8 %a to i64)))
    %x = getelementptr <vscale x 1 x i8>, ptr %p, i8 1 => %x
    %y = getelementptr i8, ptr %p, i8 2  %x = ptrtoint ptr %y to i64 => (2 + (ptrtoint ptr %p to i64))
    %x = ptrtoint ptr %p to i128 => %x
    %x = call i8 @llvm.smin.i8(i8 %a, i8 %b) => (%a smin %b)
    %x = call i8 @llvm.smin.i8(i8 %a, i8 127) => %a
    %x = call i8 @llvm.smin.i8(i8 %a, i8 -128) => -128
    %x = call i8 @other(i8 %a, i8 %b) => %x
    %x = call i8 @my.llvm.smin.i8(i8 %a, i8 %b) => %x
    %t = icmp ugt i8 %a, %b  %x = select i1 %t, i8 %a, i8 %b => (%a umax %b)
    %t = icmp sge i8 %a, %b  %x = select i1 %t, i8 %b, i8 %a => (%a smin %b)
    %t = icmp ult i8 %a, 0  %x = select i1 %t, i8 0, i8 %a => %a
    %t = icmp ugt i8 %a, %b  %x = select i1 %t, i8 %a, i8 1 => %x
    %t = icmp ugt i8 %a, %b  %x = select i1 %t, i8 1, i8 %a => %x
    %t = icmp eq i8 %a, %b  %x = select i1 %t, i8 %a, i8 %b => %x
    %t = icmp ugt ptr %p, %q  %x = select i1 %t, ptr %p, ptr %q => %x
    %x = phi i8 [ %a, %e ], [ %a, %l ] => %a
    %x = phi i8 [ %a, %e ], [ %b, %l ] => %x
    %x = add i8 %i, %a => {%a,+,1}<%l>
    %x = mul i8 %i, %a => {0,+,%a}<%l>
    %x = mul i8 %j, %j => {1,+,3,+,2}<%l>
    %y = load i8, ptr %p  %x = add i8 %i, %y => ({0,+,1}<%l> + %y)
    %x = phi i8 [ 1, %e ], [ %y, %l ]  %y = mul i8 %x, 2 => %x
    %x = phi i8 [ 1, %e ], [ %y, %l ]  %z = load i8, ptr %p  %y = add i8 %x, %z => %x
    %x = phi i8 [ 1, %e ], [ %y, %l ]  %y = add i8 %x, 0 => 1
    %x = zext i8 %i to i16 => (zext i8 {0,+,1}<%l> to i16)
    %y = phi i8 [ -1, %e ], [ %z, %l ]  %z = add nsw i8 -2, %y  %x = sext i8 %y to i16 => {-1,+,-2}<%l>
    %y = phi i8 [ 1, %e ], [ %z, %l ]  %z = sub nuw i8 %y, 1  %x = zext i8 %y to i16 => (zext i8 {1,+,-1}<%l> to i16)`;
  for (const [body, form] of rows(FORMS))
    it(`${body} is ${form}`, () => expect(String(analyse(inLoop(body)).of('x'))).to.equal(form));

  it('a sum keeps a value from after a loop out of its start', () => {
    const body = inLoop('').replace('out:', 'out: %y = load i8, ptr %p  %x = add i8 %i, %y');
    expect(String(analyse(body).of('x'))).to.equal('({0,+,1}<%l> + %y)');
  });

  it('code that never runs is unknown, even where it uses itself', () => {
    expect(String(analyse('e: ret void  dead: %x = add i8 %x, 1  ret void').of('x'))).to.equal('%x');
  });

  it('a long chain is cut off', () => {
    const chain = (link) => Array.from({ length: 5000 }, (_, k) => `%x${k + 1} = ${link} %x${k}, 3`).join('\n');
    const { of } = analyse(`%x0 = add i8 %a, 1 ${chain('udiv i8')} ret void`);
    expect(of('x5000').size).to.be.within(1, 200);
  });
});

describe('scalar evolution refuses', () => {
  const REFUSALS = {
    'a sum of two widths': [({ evolution, a }) => evolution.add(a, evolution.constant(9, 1)), 'cannot combine'],
    'a sum of two pointers': [({ evolution, p }) => evolution.add(p, p), 'cannot combine'],
    'a product with a pointer': [({ evolution, p }) => evolution.multiply(p), 'cannot combine'],
    'a sum of nothing': [({ evolution }) => evolution.add(), 'cannot combine'],
    'a truncation that widens': [({ evolution, a }) => evolution.truncate(a, 9), 'cannot truncate i8 to 9 bits'],
    'an extension that narrows': [({ evolution, a }) => evolution.extend('zext', a, 7), 'cannot extend i8 to 7 bits'],
    'a float': [({ of }) => of('x'), 'cannot have type float'],
    'an instruction in place of a function': [({ op }) => new ScalarEvolution(op('x')), 'takes a function'],
  };
  for (const [what, [ask, message]] of Object.entries(REFUSALS))
    it(what, () => expect(() => ask(analyse('%x = fneg float 1.0  ret void'))).to.throw(TypeError, message));
});

describe('the back-edge count', () => {
  const countIn = (body) => {
    const { evolution, block } = analyse(body);
    return String(evolution.backEdgeCount(loopsOf(block('l').region).loopOf(block('l'))) ?? 'unknown');
  };
  const by = (increment) => `%x = phi i8 [ 0, %e ], [ %y, %l ]  %y = ${increment}`;
  const cells = (flag) => `%x = phi ptr [ %p, %e ], [ %y, %l ]  %y = getelementptr ${flag} i16, ptr %x, i8 1`;
  const COUNTS = `
    => icmp ne i8 %i, %a => %a
    => icmp ugt i8 %a, %i => %a
    => icmp slt i8 %i, %a => (0 smax %a)
    => icmp ule i8 %i, %a => unknown
    => icmp ule i8 %i, 9 => 10
    => icmp ule i8 %i, -1 => unknown
    => icmp sgt i8 %i, %a => unknown
    => icmp eq i8 %i, %a => unknown
    %x = load i8, ptr %p => icmp ult i8 %i, %x => unknown
    %x = mul i8 %i, %i => icmp ne i8 %x, %a => unknown
    %x = zext i8 %i to i32  %y = zext i8 %a to i32 => icmp slt i32 %x, %y => %a
    %x = sext i8 %i to i32  %y = sext i8 %a to i32 => icmp slt i32 %x, %y => (0 smax %a)
    %x = zext i8 %i to i32 => icmp slt i32 %x, 256 => unknown
    %x = icmp ne i8 %i, %a  %y = icmp ne i8 %i, %b => and i1 %x, %y => (%a umin %b)
    %x = icmp ne i8 %i, %a  %y = icmp ne i8 %i, %b => or i1 %x, %y => unknown
    %x = icmp ne i8 %i, %a => and i1 %x, %c => unknown
    ${by('add i8 %x, 2')} => icmp ne i8 %x, %a => unknown
    ${by('add i8 %x, 3')} => icmp ne i8 %x, %a => (-85 * %a)
    ${by('add nuw i8 %x, 2')} => icmp ne i8 %x, %a => (%a /u 2)
    ${by('add nsw i8 %x, 2')} => icmp ne i8 %x, %a => (%a /u 2)
    ${by('sub nsw i8 %x, 2')} => icmp ne i8 %x, %a => ((-1 * %a) /u 2)
    ${by('add nuw i8 %x, -2')} => icmp ne i8 %x, %a => unknown
    ${by('add nsw i8 %x, 2')} => icmp ult i8 %x, %a => unknown
    ${by('add nuw i8 %x, 2')}  %z = icmp ne i8 %x, %a  %w = icmp ne i8 %i, %b => and i1 %z, %w => unknown
    ${by('add nuw i8 %x, 4')}  %z = mul i8 %i, 2  %w = add i8 %z, %a => icmp ne i8 %x, %w => unknown
    ${cells('')} => icmp ne ptr %x, %q => unknown
    ${cells('inbounds')} => icmp slt ptr %x, %q => unknown
    %x = phi i8 [ 64, %e ], [ %y, %l ]  %y = ashr i8 %x, 1 => icmp ne i8 %x, 0 => 7
    %x = phi i8 [ %a, %e ], [ %y, %l ]  %y = ashr i8 %x, 1 => icmp ne i8 %x, 0 => unknown
    %x = phi i8 [ 64, %e ], [ %y, %l ]  %y = shl nuw i8 %x, 1 => icmp ne i8 %x, 0 => unknown`;
  for (const [body, test, count] of rows(COUNTS))
    it(`of ${body} ${test} is ${count}`, () => expect(countIn(inLoop(body, test))).to.equal(count));

  const exits = (first, second, way = 'br label %m') => `e: br label %l
    l: %i = phi i8 [ 0, %e ], [ %j, %latch ]  %x = icmp eq i8 %i, ${first}  br i1 %x, label %out, label %w  w: ${way}
    m: %y = icmp eq i8 %i, ${second}  br i1 %y, label %out, label %latch
    latch: %j = add i8 %i, 1  br label %l  out: ret void`;

  it('of several exits is the least', () => expect(countIn(exits('%a', 9))).to.equal('(9 umin %a)'));

  it('is unknown if a later exit is symbolic', () => expect(countIn(exits(9, '%a'))).to.equal('unknown'));

  it('is unknown if an exit is not tested in each run', () => {
    expect(countIn(exits('%a', 9, 'br i1 %c, label %m, label %latch'))).to.equal('unknown');
  });

  it('is unknown without an exit', () => expect(countIn('e: br label %l  l: br label %l')).to.equal('unknown'));
});

describe('the expander', () => {
  const REUSES = `
    %x = add nuw i8 %a, %b => true
    %t = icmp ugt i8 %a, %b  %x = select i1 %t, i8 %a, i8 %b => true
    %x = or disjoint i8 %a, %b => false
    %y = add nsw i8 %a, %b  %x = sext i8 %y to i16 => false
    %y = add i8 %a, %b  %x = sext i8 %y to i16 => true
    %y = add i8 %a, %b  %z = sub i8 %y, %b  %x = mul i8 %z, 3 => false
    %y = shl i8 %a, %a  %z = sub i8 %y, %y  %w = add i8 %a, %z  %x = mul i8 %w, 3 => false`;
  for (const [body, isReused] of rows(REUSES)) {
    it(`${isReused === 'true' ? 'reuses' : 'does not reuse'} ${body}`, () => {
      const { evolution, of, op, block } = analyse(`e: ${body} ret void`);
      const { value } = expand(evolution, of('x'), InsertionPoint.before(block('e').last));
      expect(String(value === op('x').result)).to.equal(isReused);
    });
  }

  it('builds a part once, and writes shifts and subtractions as such', () => {
    const { evolution, a, b, block } = analyse('e: ret void');
    const part = evolution.divide(evolution.subtract(a, b), evolution.constant(8, 4));
    const { inserted } = expand(evolution, evolution.multiply(part, part), InsertionPoint.before(block('e').last));
    expect(inserted.map((op) => op.name)).to.eql(['sub', 'lshr', 'mul']);
  });

  /** Where each new instruction of an expansion before the end of `place` is, and what it is. */
  function built(body, place, make) {
    const ir = analyse(body);
    const { inserted } = expand(ir.evolution, make(ir), InsertionPoint.before(ir.block(place).last));
    expect(ir.problems()).to.eql([]);
    return inserted.map((op) => `${op.block.name}: ${op.name}`);
  }

  it('hoists the invariant terms of a sum as one', () => {
    const sum = ({ evolution, a, b, of }) => evolution.add(of('x'), a, b, evolution.constant(8, 1));
    expect(built(inLoop('%x = load i8, ptr %p'), 'l', sum)).to.eql(['e: add', 'e: add', 'l: add']);
  });

  it('hoists nothing from a loop without a preheader', () => {
    const body = 'e: br i1 %c, label %l, label %out  l: br label %l  out: ret void';
    expect(built(body, 'l', ({ evolution, a, b }) => evolution.add(a, b))).to.eql(['l: add']);
  });

  it('advances a pointer by bytes', () => {
    const walk = ({ evolution, p, block }) => evolution.recurrence([p, evolution.constant(64, 4)], block('l'));
    expect(built(inLoop(''), 'l', walk)).to.eql(['l: phi', 'l: getelementptr']);
  });

  const LATCHES = {
    'in its latch': ['br i1 %c, label %l, label %out', 'm: add'],
    'in the header, if there are several latches': ['br i1 %c, label %l, label %n  n: br label %l', 'l: add'],
    'in the header, if the latch is an invoke': [
      'invoke i8 @other(i8 0, i8 0) to label %l unwind label %u  u: landingpad i8 cleanup  ret void',
      'l: add',
    ],
  };
  for (const [where, [latch, increment]] of Object.entries(LATCHES)) {
    it(`increments a phi ${where}`, () => {
      const counter = ({ evolution, a, b, block }) => evolution.recurrence([a, b], block('l'));
      const body = `e: br label %l  l: br label %m  m: ${latch}  out: ret void`;
      expect(built(body, 'l', counter)).to.eql(['l: phi', increment]);
    });
  }

  it('makes no phi for a block that heads no loop', () => {
    const { evolution, a, b, block } = analyse('e: br label %l  l: br label %m  m: br label %l');
    const point = InsertionPoint.before(block('m').last);
    for (const name of ['e', 'm'])
      expect(expand(evolution, evolution.recurrence([a, b], block(name)), point), name).to.equal(undefined);
  });

  it('takes no point of another function', () => {
    const { evolution, a } = analyse('ret void');
    const point = InsertionPoint.before(analyse('e: ret void').block('e').last);
    expect(() => expand(evolution, a, point)).to.throw(RangeError, 'not in the function');
  });

  it('allows a budget to be met exactly', () => {
    const { evolution, a, b, block } = analyse('e: ret void');
    expand(evolution, evolution.add(a, b), InsertionPoint.before(block('e').last), { budget: 1 });
    expect(block('e').operations).to.have.length(2);
  });

  it('abandons an expansion that is disposed of', () => {
    const { evolution, a, b, block } = analyse('e: ret void');
    const expansion = expand(evolution, evolution.add(a, b), InsertionPoint.before(block('e').last));
    expansion[Symbol.dispose]();
    expect(block('e').operations).to.have.length(1);
  });

  it('makes no phi whose stride could trap', () => {
    const { evolution, a, b, block } = analyse(inLoop(''));
    const recurrence = evolution.recurrence([a, evolution.divide(a, b)], block('l'));
    expect(expand(evolution, recurrence, InsertionPoint.before(block('out').last))).to.equal(undefined);
  });

  it('puts nothing beside a catchswitch', () => {
    const { evolution, a, b, block } = analyse(`e: invoke i8 @other(i8 0, i8 0) to label %out unwind label %pad
      pad: %s = catchswitch within none [label %one, label %two] unwind to caller
      one: %p1 = catchpad within %s []  catchret from %p1 to label %l
      two: %p2 = catchpad within %s []  catchret from %p2 to label %l
      l: br label %l  out: ret void`);
    const recurrence = evolution.recurrence([evolution.add(a, b), a], block('l'));
    expect(expand(evolution, recurrence, InsertionPoint.before(block('l').last))).to.equal(undefined);
  });
});
