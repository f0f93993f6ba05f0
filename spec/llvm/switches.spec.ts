import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';

describe('simplifycfg, on a chain of comparisons', () => {
  /** The blocks of the tests come in the given order, and so are met in it. */
  function simplified(parameter, order = [0, 1, 2, 3]) {
    const test = (k) => `t${k}: %c${k} = icmp eq i8 %v, ${k}  br i1 %c${k}, label %a${k}, label %t${k + 1}
      a${k}: call void @use(i8 ${k})  ret void`;
    const module = parse(`declare void @use(i8)
      define void @f(${parameter} %x) { %v = or i8 %x, %x  br label %t0  ${order.map(test).join('\n')}  t4: ret void }`);
    expect(runPipeline(asProgram(module), 'fixpoint(simplifycfg,dce)').failures).to.eql([]);
    return print(module);
  }

  for (const order of [
    [0, 1, 2, 3],
    [2, 3, 0, 1],
  ]) {
    it(`forms one switch on one freeze of a value that may have undef bits, in the order ${order}`, () => {
      const text = simplified('i8', order);
      expect(text.match(/freeze|switch|icmp/g)).to.eql(['freeze', 'switch']);
      expect(text).not.to.include('switch i8 %v');
    });
  }

  it('needs no freeze for a value that has none', () => {
    expect(simplified('i8 noundef').match(/freeze|switch|icmp/g)).to.eql(['switch']);
  });
});
