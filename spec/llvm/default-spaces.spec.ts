import { expect } from 'chai';
import { InsertionPoint } from '../../lib/index.js';
import { findGlobal, LlvmBuilder, LlvmFunction, parse, print, typeOf } from '../../lib/llvm/index.js';
import { itWith, output } from '../support/tools.js';

const asLlvmReads = (text) => output('opt-22', ['-S'], { input: text });

describe('a module that leaves its layout to its triple', () => {
  const TRIPLES =
    'avr amdgcn-amd-amdhsa r600 spir64 spirv32 spirv64-amd-amdhsa spirv64-intel spirv1.5-unknown-vulkan arm';
  for (const triple of TRIPLES.split(' ')) {
    itWith('opt-22', `has the address spaces that LLVM gives ${triple}`, () => {
      const variables = [...'PAG'].map((name) => `@${name} = external addrspace("${name}") global i8`);
      const text = `target triple = "${triple}"\n${variables.join('\n')}\ndeclare void @f()`;
      expect(asLlvmReads(print(parse(text)))).to.equal(asLlvmReads(text));
    });
  }

  const AVR = `target triple = "avr"

@table = global ptr addrspace(1) @f

define void @f(ptr %data) {
  call void @f(ptr %data)
  call addrspace(1) void @f(ptr %data)
  call addrspace(0) void %data()
  ret void
}
`;

  it('has its functions in the space for code', () => {
    expect(typeOf(findGlobal(parse(AVR), 'f').result).addressSpace).to.equal(1);
  });

  it('prints those spaces as they were written', () => {
    expect(print(parse(AVR))).to.equal(AVR);
  });

  it('gets new stack slots in the space for those', () => {
    const module = parse('target triple = "amdgcn-amd-amdhsa"  define void @f() { ret void }');
    const builder = new LlvmBuilder(module.context);
    builder.setInsertionPoint(InsertionPoint.atStart(LlvmFunction.allIn(module)[0].entry));
    expect(typeOf(builder.alloca(builder.types.i8)).addressSpace).to.equal(5);
  });
});
