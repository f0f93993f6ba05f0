import { expect } from 'chai';
import { instructionCount } from '../../../lib/index.js';
import { parse } from '../../../lib/mlir/index.js';

describe('instructionCount', () => {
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
