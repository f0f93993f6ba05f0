import { expect } from 'chai';
import { instructionCount } from '../../../lib/index.js';
import { parse } from '../../../lib/mlir/index.js';
import { load } from '../../support/ir.js';

describe('instructionCount', () => {
  it('follows a block that leaves its function, and comes back', () => {
    const { block, tracker } = load('define void @f() { entry: ret void  idle: %x = add i8 1, 1  ret void }');
    const fn = block('entry').parent;
    expect(instructionCount(fn)).to.equal(3);
    block('idle').remove();
    expect(instructionCount(fn)).to.equal(1);
    tracker.undo();
    expect(instructionCount(fn)).to.equal(3);
  });

  it('counts what is in a nested module', () => {
    const outer = parse(`"builtin.module"() ({
      "builtin.module"() ({
        "func.func"() <{function_type = () -> (), sym_name = "f"}> ({ "func.return"() : () -> () }) : () -> ()
      }) : () -> ()
    }) : () -> ()`);
    const inner = [...outer.walk()].findLast((op) => op.name === 'builtin.module');
    expect(instructionCount(inner)).to.equal(1);
  });
});
