import { expect } from 'chai';
import { builderGuard, transactionGuard, Visitor } from '../../lib/index.js';
import { LlvmBuilder } from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { load } from '../support/ir.js';
import { fixture } from '../support/tools.js';

const CALLS = `declare i8 @second()
declare i8 @llvm.umax.i8(i8, i8)
define void @f() {
entry:
  %a = call i8 @llvm.umax.i8(i8 1, i8 2)
  br label %early
late:
  %c = call i8 @llvm.umax.i8(i8 3, i8 4)
  ret void
early:
  %b = call i8 @second()
  br label %late
}`;

describe('Visitor', () => {
  let ir, log;
  beforeEach(() => ((ir = load()), (log = [])));
  const note =
    (tag, result = undefined) =>
    (op) => (log.push(`${tag}${op.results[0]?.name ?? op.name}`), result);
  const visit = (register, root = ir.module, options = {}) => new Visitor(register).run(root, undefined, options);

  it('runs all that match in order of registration, and one can skip the rest or stop', () => {
    const finished = visit((v) =>
      v
        .on(['add', 'mul'], note('1'))
        .on('mul', note('2', 'skip'))
        .on('mul', note('3'))
        .on('add', note('4'))
        .on('xor', note('5', 'stop')),
    );
    expect(log).to.eql(['1x', '4x', '1y', '2y', '5unused']);
    expect(finished).to.equal(false);
  });

  const ORDERS = { program: ['a', 'c', 'b'], 'reverse-post-order': ['a', 'b', 'c'], 'by-declaration': ['b', 'a', 'c'] };
  for (const [order, expected] of Object.entries(ORDERS)) {
    it(`finds calls to a function and to an intrinsic's overloads in ${order} order`, () => {
      visit((v) => v.onCall(['llvm.umax', 'second', 'llvm'], note('')), load(CALLS).module, { order });
      expect(log).to.eql(expected);
    });
  }

  it('is run many times, on any dialect', () => {
    const visitor = new Visitor((v) => v.onCall('f', note('')).on('arith.muli', note('')));
    for (const order of Object.keys(ORDERS))
      visitor.run(load(fixture('generic.mlir'), mlir).module, undefined, { order });
    expect(log).to.eql(Array(3).fill(['dead', 'called']).flat());
  });

  it('projects a payload for each nested level', () => {
    const visitor = new Visitor((v) =>
      v.nest(
        (outer) => outer.inner,
        (inner) =>
          inner.nest(
            (each) => each.list,
            (last) => last.on('mul', (op, list) => void list.push(op)),
          ),
      ),
    );
    visitor.run(ir.module, { inner: { list: log } });
    expect(log).to.have.ordered.members([ir.op('y')]);
  });

  it('runs pre-visit callbacks for all visited, for a set, for a level, and for a level with its parents', () => {
    visit((v) => {
      v.on('mul', note('visit '));
      v.nest(Object, (inner) =>
        inner
          .on('sub', () => {})
          .beforeRegistered(note('level '))
          .beforeRegistered(note('parents '), { withParents: true }),
      );
      v.nest(Object, (sibling) => sibling.on('xor', () => {}));
      v.beforeEach(note('each ')).before(['icmp'], note('set '));
    });
    expect(log).to.eql(['parents y', 'each y', 'visit y', 'level z', 'parents z', 'each z', 'each unused', 'set done']);
  });

  const wrap = (tag) => (op, inside) => {
    log.push(`${tag}(`);
    try {
      if (op.name !== 'sub') inside();
    } finally {
      log.push(`)${tag}`);
    }
  };

  it('nests guards, which may skip, and unwinds them on a throw', () => {
    const inner = (v) => v.on(['mul', 'sub'], note('')).on('xor', () => JSON.parse(''));
    expect(() => visit((v) => v.withGuard(wrap('a'), (each) => each.withGuard(wrap('b'), inner)))).to.throw(
      SyntaxError,
    );
    expect(log.join('')).to.equal('a(b(y)b)aa()aa(b()b)a');
  });

  it('skips the second callback when the first erases the operation, and guards unwind', () => {
    visit((v) =>
      v.withGuard(wrap('a'), (inner) => inner.on('xor', (op) => op.erase()).on('xor', note(''))).on('xor', note('')),
    );
    expect(log).to.eql(['a(', ')a']);
  });

  it('visits each remaining operation once when a callback splits its block or erases the next', () => {
    const expected = [...ir.module.walk()].filter((op) => op !== ir.op('unused'));
    visit((v) =>
      v
        .onAny((op) => void log.push(op))
        .on('mul', (op) => void op.block.splitBefore(op))
        .on('sub', (op) => op.next.erase()),
    );
    expect(log).to.have.ordered.members(expected);
  });

  it('ships a guard for a builder and one for a transaction', () => {
    const builder = new LlvmBuilder(ir.context);
    const rewrite = (op) => op.replaceWith(builder.binary('or', op.operand(0), op.operand(1), { name: op.name }));
    visit((v) =>
      v.withGuard(
        transactionGuard((op) => op.name === 'mul'),
        (inner) =>
          inner.withGuard(
            builderGuard(() => builder),
            (last) => last.on(['mul', 'sub'], rewrite),
          ),
      ),
    );
    expect(ir.text()).to.include('%mul = or i32 %x, %x\n  %z = sub');
    expect(builder.insertionPoint).to.equal(null);
  });
});
