import { expect } from 'chai';
import { rewrite, rewriteAfter } from '../../../lib/index.js';
import * as mlir from '../../../lib/mlir/index.js';
import { load } from '../../support/ir.js';
import { optimise, swapOperands } from '../../support/pipelines.js';
import { fixture } from '../../support/tools.js';

describe('the pattern rewriter', () => {
  const chain = Array.from({ length: 200 }, (_, at) => `%v${at + 1} = add i32 %v${at}, 1`);
  const source = `define i32 @f(i32 %v0) { ${chain.join('\n')} ret i32 %v200 }`;
  const addZero = (op) => (op.name === 'add' && op.operand(1).integer === 0n ? op.operand(0) : undefined);

  it('visits only what a small edit touched', () => {
    const { op, int, tracker, text } = load(source);
    const checkpoint = tracker.checkpoint();
    const visited = new Set();
    op('v100').setOperand(1, int(0));
    expect(rewriteAfter(op('f'), checkpoint.changes, [(each) => void visited.add(each), addZero])).to.equal(true);
    expect(text()).to.include('%v101 = add i32 %v99, 1');
    expect(visited.size).to.be.within(1, 4);
  });

  it('says when nothing changed', () => {
    expect(rewrite(load(source).op('f'), [addZero])).to.equal(false);
  });

  it('erases what becomes dead', () => {
    const { op, int, text } = load(source);
    rewrite(op('f'), [(each) => (each === op('v200') ? int(7) : undefined)]);
    expect(text()).to.include('{\n  ret i32 7');
  });

  it('stops patterns that undo each other', () => {
    for (const endless of [swapOperands, (op) => op.replaceWith(op.clone())]) {
      expect(() => rewrite(load().op('f'), [(op) => (op.name === 'sub' ? endless(op) : undefined)])).to.throw(
        'never settle',
      );
    }
  });

  it('merges equal MLIR operations, also into nested regions', () => {
    expect(optimise(fixture('generic.mlir'), 'early-cse', mlir))
      .to.include('"scf.yield"(%x, %x)')
      .and.include('my.thing');
  });
});
