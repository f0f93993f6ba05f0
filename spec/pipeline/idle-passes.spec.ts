import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { asProgram, parse } from '../../lib/llvm/index.js';

describe('a shipped pass that has found nothing', () => {
  const SOURCE = 'define i8 @f(i8 %a) { %x = add i8 %a, 0  ret i8 %x }  define void @g() { ret void }';
  const attemptsOfDce = (pipeline) => {
    const rename = { name: 'rename', run: (fn) => fn.result.name === 'g' && fn.result.setName('h') };
    const { statistics } = runPipeline(asProgram(parse(SOURCE), { passes: [rename] }), pipeline);
    return statistics.find(({ pass }) => pass === 'dce').attempts;
  };

  it('is not run again on the same function', () => expect(attemptsOfDce('dce,dce')).to.equal(2));
  it('is run again where another has changed something', () =>
    expect(attemptsOfDce('dce,instsimplify,dce')).to.equal(3));
  it('is run again everywhere after a pass of a user', () =>
    expect(attemptsOfDce('dce,rename,globaldce,dce')).to.equal(4));
});
