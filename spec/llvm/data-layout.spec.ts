import { expect } from 'chai';
import { DataLayout } from '../../lib/llvm/analysis/data-layout.js';
import { LlvmFunction, parse, Types } from '../../lib/llvm/index.js';
import { itWith, output } from '../support/tools.js';

const header = (layout) => `target datalayout = "${layout}"\n`;
const TRIPLE = 'target triple = "x86_64-unknown-linux-gnu"\n';

function layoutOf(prelude, type) {
  const module = parse(`${prelude}\ndeclare void @f(${type})`);
  return DataLayout.of(module).layoutOf(LlvmFunction.allIn(module)[0].type.parameters[0]);
}

function offsetOf(prelude, instruction) {
  const module = parse(`${prelude}\ndefine void @f(ptr %p, i64 %i, i32 %j) { %q = ${instruction}  ret void }`);
  const offset = DataLayout.of(module).offsetOf(LlvmFunction.allIn(module)[0].entry.first);
  return offset && [offset.bytes, ...offset.scaled.map(([index, scale]) => `${scale} ${index.name}`)];
}

/** By layout, each type's size, alignment and offsets. */
const SIZES = {
  '': {
    i1: [1, 1],
    i8: [1, 1],
    i9: [2, 2],
    i24: [4, 4],
    i64: [8, 4],
    i65: [12, 4],
    half: [2, 2],
    double: [8, 8],
    x86_fp80: [16, 16],
    ptr: [8, 8],
    '<2 x i1>': [1, 1],
    '<17 x i1>': [4, 4],
    '<3 x float>': [16, 16],
    '[3 x i24]': [12, 4],
    '[0 x i16]': [0, 2],
    '{}': [0, 1, []],
    '{ i8, i64, i8 }': [16, 4, [0, 4, 12]],
    '<{ i8, i64, i8 }>': [10, 1, [0, 1, 9]],
    '{ i8, { i16, i8 }, i8 }': [8, 2, [0, 2, 6]],
  },
  'e-m:e-i64:64-i128:128-f80:32-n8:16:32:64-S128-Fi8': {
    i33: [8, 8],
    i64: [8, 8],
    i65: [16, 16],
    i200: [32, 16],
    x86_fp80: [12, 4],
  },
  'E-i24:8:32-f64:32:64-v96:32-s0:64:64-Fn32-P1-A15-G1': { i17: [3, 1], double: [8, 4], '<3 x i32>': [12, 4] },
  'p:32:16:64-p1:64:128-p270(short):16:16-pue3(fat):128:64:128:32': {
    ptr: [4, 2],
    'ptr addrspace(1)': [16, 16],
    'ptr addrspace(2)': [4, 2],
    'ptr addrspace(270)': [2, 2],
    'ptr addrspace(3)': [16, 8],
    '<2 x ptr addrspace(1)>': [16, 16],
  },
  'a:32:64': { '{ i8 }': [4, 4, [0]], '{ double }': [8, 8, [0]], '<{ i8 }>': [1, 1, [0]], '[1 x i8]': [1, 1] },
  'a0:0:64': { '{ i8 }': [1, 1, [0]] },
};

describe('DataLayout', () => {
  for (const [layout, types] of Object.entries(SIZES)) {
    it(`lays out types under "${layout}"`, () => {
      for (const [type, [size, align, offsets]] of Object.entries(types))
        expect(layoutOf(header(layout), type), type).to.eql({ size, align, ...(offsets && { offsets }) });
    });

    itWith('opt-22', `agrees with LLVM under "${layout}"`, () => {
      const measure = (type, indices) =>
        `global i16 ptrtoint (ptr getelementptr (${type}, ptr null, ${indices}) to i16)`;
      const globals = Object.keys(types).flatMap((type, index) => [
        `@size${index} = ${measure(type, 'i32 1')}`,
        `@align${index} = ${measure(`{ i8, ${type} }`, 'i32 0, i32 1')}`,
      ]);
      const input = header(layout) + globals.join('\n');
      const folded = output('opt-22', ['-S', '-passes=globalopt'], { input });
      const measured = [...folded.matchAll(/global i16 (\d+)/g)].map((match) => Number(match[1]));
      expect(measured).to.eql(Object.values(types).flatMap(([size, align]) => [size, align]));
    });
  }

  it('aligns vectors as their elements under "ve", unless they have a rule', () => {
    expect(layoutOf(header('ve-v64:64'), '<3 x i32>')).to.eql({ size: 12, align: 4 });
    expect(layoutOf(header('ve-v64:64'), '<2 x i32>')).to.eql({ size: 8, align: 8 });
  });

  it('knows no size for what is scalable, opaque, endless or too large', () => {
    const prelude = '%opaque = type opaque\n%endless = type { %endless }';
    const unsized = ['<vscale x 2 x i32>', '%opaque', '[2 x %opaque]', '{ i8, %opaque }', '%endless', 'target("t")'];
    for (const type of [...unsized, '<2 x target("t")>', `[${2 ** 52} x i16]`])
      expect(layoutOf(prelude, type), type).to.equal(undefined);
  });

  it('knows nothing of a layout that is left to the triple, or that it does not understand', () => {
    const strange = ['z', 'pz1:8:8', 'p:8', 'i8', 'a1:8', 'A', 'ni', 'm:ee', 'Fx8'];
    const padded = ['p:8:8', 'i8:8', 'a:8', 'A1', 'ni:1', 'S8'].flatMap((part) => [`x${part}`, `${part}x`]);
    const layouts = [...strange, ...padded].map((part) => header(`e-${part}`));
    for (const prelude of [TRIPLE, TRIPLE + header(''), ...layouts]) {
      const layout = DataLayout.of(parse(prelude));
      expect(layout.indexWidth(0), prelude).to.equal(undefined);
      expect(layout.isIntegral(0), prelude).to.equal(false);
      expect(layoutOf(prelude, 'i32')).to.equal(undefined);
      expect(offsetOf(prelude, 'getelementptr i32, ptr %p, i64 1')).to.equal(undefined);
    }
  });

  it('prefers a layout to a triple', () => {
    expect(layoutOf(TRIPLE + header('e'), 'i64').align).to.equal(4);
  });

  it('takes an empty triple for none', () => {
    expect(layoutOf('target triple = ""', 'i64').align).to.equal(4);
  });

  it('follows a module whose layout is changed', () => {
    const module = parse(header('i64:64'));
    const { i64 } = Types.of(module.context);
    expect(DataLayout.of(module)).to.equal(DataLayout.of(module));
    expect(DataLayout.of(module).layoutOf(i64).align).to.equal(8);
    module.setAttribute('dataLayout', 'i64:16');
    expect(DataLayout.of(module).layoutOf(i64).align).to.equal(2);
  });

  const POINTERS = header('p1:32:32-pu2:32:32-pe3:16:16-p4:128:64:128:32-p5:32:32:64:32-ni:6:17');
  const SPACES = [0, 1, 2, 3, 4, 5, 6, 7, 17];

  it('says which pointers may become integers', () => {
    const layout = DataLayout.of(parse(POINTERS));
    expect(SPACES.filter((space) => layout.isIntegral(space))).to.eql([0, 1, 5, 7]);
  });

  it('says how wide the offsets of each address space are', () => {
    const layout = DataLayout.of(parse(POINTERS));
    expect(SPACES.map((space) => layout.indexWidth(space))).to.eql([64, 32, 32, 16, 32, 32, 64, 64, 64]);
  });

  const TYPES = '%s = type { i8, [4 x i16], i32 }\n%o = type opaque';
  for (const [operands, offset] of Object.entries({
    '%s, ptr %p': [0n],
    '%s, ptr %p, i64 -2, i32 2': [-20n],
    '%s, ptr %p, i64 1, i32 1, i8 3': [24n],
    '%s, ptr %p, i64 %i, i32 1, i32 %j': [2n, '16 i', '2 j'],
  }))
    it(`splits '${operands}' into constant bytes and scaled indices`, () =>
      expect(offsetOf(TYPES, `getelementptr ${operands}`)).to.eql(offset));

  for (const instruction of [
    'getelementptr <4 x i8>, ptr %p, i64 0, i64 1',
    'getelementptr i8, ptr %p, <2 x i64> zeroinitializer',
    'getelementptr %o, ptr %p, i64 1',
    'load ptr, ptr %p',
  ])
    it(`knows no offset for '${instruction}'`, () => expect(offsetOf(TYPES, instruction)).to.equal(undefined));
});
