import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import * as llvm from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { reduce } from '../../lib/reduce/index.js';
import { instructionsIn } from '../support/pipelines.js';
import { canonical, canonicalMlir, fixture, itWith, SHAPES } from '../support/tools.js';

async function shrink(source, dialect, pattern) {
  const module = dialect.parse(source);
  await reduce(module, async () => {
    expect(dialect.verify(module)).to.eql([]);
    return pattern.test(dialect.print(module));
  });
  return dialect.print(module);
}

describe('reduce', () => {
  it('leaves one function with the instruction, its arguments, and nothing else', async () => {
    expect(await shrink(readFileSync(SHAPES), llvm, /xor i32 %\S+, %/)).to.match(
      /^define i32 @mix\(i32 %\d, i32 %\d\) \{\nentry:\n.*xor.*\n {2}\w+.*\n\}\n$/,
    );
  });

  for (const [name, pattern, most] of [
    ['language.ll', /cmpxchg/, 2],
    ['language.ll', /catchpad/, 6],
    ['debug.ll', /add i32/, 2],
    ['debug.ll', /dbg_label/, 1],
  ]) {
    itWith('opt-22', `brings ${name} down to ${pattern}, in IR that LLVM accepts`, async () => {
      const text = await shrink(fixture(name), llvm, pattern);
      expect(canonical(text)).to.match(pattern);
      expect(instructionsIn(text)).to.be.at.most(most);
    });
  }

  itWith('mlir-opt-22', 'shrinks MLIR', async () => {
    const text = canonicalMlir(await shrink(fixture('generic.mlir'), mlir, /arith.muli/));
    expect(text.match(/"\w+\.\w+"/g)).to.eql(['"builtin.module"', '"func.func"', '"arith.muli"', '"func.return"']);
  });

  describe('among many functions', () => {
    const functions = Array.from({ length: 20 }, (_, number) => `define i8 @f${number}() {\n  ret i8 ${number}\n}\n`);
    const source = `@kept = global i8 0\n${functions.join('')}`;

    it('drops them all if the test needs none', async () => {
      expect(await shrink(source, llvm, /@kept/)).to.equal('@kept = external global i8\n');
    });

    it('keeps the two that the test needs', async () => {
      const text = await shrink(source, llvm, /ret i8 3\b[^]*ret i8 17\b/);
      expect(text.match(/@\w+/g)).to.eql(['@f3', '@f17']);
    });

    it('does not try to do without every body while there are many', async () => {
      const module = llvm.parse(source);
      const bodyCounts = [];
      await reduce(module, () => {
        bodyCounts.push(llvm.LlvmFunction.allIn(module).filter((each) => each.entry !== null).length);
        return llvm.print(module).includes('ret i8 19');
      });
      expect(bodyCounts.slice(0, 6)).to.eql([20, 10, 5, 3, 2, 1]);
    });
  });

  it('refuses an input that is not interesting', async () => {
    expect(await reduce(llvm.parse(''), () => false).catch(String)).to.include('not interesting');
  });
});
