import { expect } from 'chai';
import { extract, findGlobal, parse } from '../../lib/llvm/index.js';
import { itWith, run } from '../support/tools.js';

describe('extract, of a function with inline assembly', () => {
  const withAssembly = (name, text) =>
    `define void @${name}() { call void asm sideeffect "${text}", ""()  ret void }\n`;
  const user = (text) => withAssembly('f', text);
  const MODULES = {
    'a macro of an earlier function': withAssembly('g', '.macro twice\\0Anop\\0A.endm') + user('twice'),
    'a label of a later function': user('jmp .Lshared') + withAssembly('g', '.Lshared: nop'),
    'a private constant': `@text = private constant i8 1\n${user('leaq .Ltext(%rip), %rax')}`,
    "a label that the module's own assembly needs": `module asm ".quad .Lmark"\n${user('nop')}${withAssembly('g', '.Lmark:')}`,
  };
  for (const [title, text] of Object.entries(MODULES)) {
    itWith('llc-22', `brings along ${title}`, () => {
      const module = parse(`target triple = "x86_64-linux-gnu"\n${text}${withAssembly('other', 'unrelated: nop')}`);
      const input = extract([findGlobal(module, 'f')]);
      const { status, stderr } = run('llc-22', ['-filetype=obj', '-o', '-'], { input });
      expect(status, stderr).to.equal(0);
      expect(input).not.to.include('unrelated');
    });
  }
});
