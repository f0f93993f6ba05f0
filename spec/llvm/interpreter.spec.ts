import { expect } from 'chai';
import * as fc from 'fast-check';
import { checkRefinement, interpret, llvmModule } from '../../lib/fuzz/index.js';
import { parse } from '../../lib/llvm/index.js';
import { compareWithLli } from '../support/against-lli.js';
import { itWith } from '../support/tools.js';

const DECLARATIONS = `
  @g = global i32 0, align 4
  declare void @unknown()
  declare void @take(ptr)
  declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
  declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
  declare void @llvm.lifetime.start.p0(ptr)
  declare void @llvm.lifetime.end.p0(ptr)
  declare float @llvm.fma.f32(float, float, float)`;

const f = (body, type = 'i32', p = '') =>
  `define ${type} @f(i32 %a, i32 %b, float %x, ptr ${p} %p, ptr %q) {\n${body}\n}`;

/** A text in which each `[[before|after]]` marks what a pass changes. */
function sides(text) {
  return ['$1', '$2'].map((side) => parse(`${DECLARATIONS}\n${text.replace(/\[\[(.*?)\|(.*?)\]\]/gs, side)}`));
}

const FORWARDED = 'store i32 1, ptr %p  store i32 2, ptr %q  %v = load i32, ptr %p  ret i32 [[%v|1]]';
const helper = (head, body, call) => `define internal ${head} {\n${body}\n}\n${f(`${call}  ret i32 0`)}`;

const WRONG = {
  'a load forwarded past a store that may alias': [f(FORWARDED), 'returns 2'],
  "a store that only the caller's memory shows": [
    f('[[store i32 %a, ptr %p|]]  ret i32 0'),
    'returns 0, with [2 0 0 0] at p1',
  ],
  'a store that a call would have read': [
    f('[[store i32 1, ptr @g|]]  call void @unknown()  store i32 2, ptr @g  ret i32 0'),
    'calls @unknown(), with [1 0 0 0] at @g',
  ],
  'a slot that a later call writes through a kept pointer': [
    f(
      '%s = alloca i32  store i32 0, ptr %s  call void @take(ptr %s)  store i32 1, ptr %s  call void @unknown()  %v = load i32, ptr %s  ret i32 [[%v|1]]',
    ),
    'returns 1',
  ],
  "a global's initializer taken for its value": [f('%v = load i32, ptr @g  ret i32 [[%v|0]]'), 'where @g holds'],
  'a store that only the next call reads': [
    `@h = internal global i32 0\n${f('%v = load i32, ptr @h  [[store i32 7, ptr @h|]]  ret i32 %v')}`,
    'returns 7, when it is called a second time',
  ],
  'a weak function taken at its word': [
    `define weak i32 @w() { ret i32 1 }\n${f('[[%v = call i32 @w()|]]  ret i32 [[%v|1]]')}`,
    'calls @w',
  ],
  'another argument for a function that happens to be named poison': [
    `declare void @poison(i32)\n${f('%s = alloca i32  store i32 poison, ptr %s  call void @poison(i32 [[1|2]])  ret i32 0')}`,
    'calls @poison(2)',
  ],
  'a store of what was there': [f('%v = load i32, ptr %p  [[|store i32 %v, ptr %p]]  ret i32 %v'), 'races'],
  'a wider load': [f('%v = load [[i32|i64]], ptr %p, align 1  ret i32 0'), 'outside any allocation'],
  'a greater alignment': [f('%v = load i32, ptr %p, align [[4|8]]  ret i32 %v'), 'not aligned'],
  'a memcpy for a memmove': [
    f('call void @llvm.[[memmove|memcpy]].p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)  ret i32 0'),
    'overlap',
  ],
  'a volatile load dropped': [f('[[%v = load volatile i32, ptr %p|]]  ret i32 0'), 'volatile load'],
  'a store after the end of a lifetime': [
    f(
      '%s = alloca i32  call void @llvm.lifetime.start.p0(ptr %s)  [[|call void @llvm.lifetime.end.p0(ptr %s)]]  store i32 1, ptr %s  ret i32 0',
    ),
    'lifetime',
  ],
  'a division moved above a call that may exit': [
    f('[[|%w = udiv i32 %a, %b]]  call void @unknown()  %v = udiv i32 %a, %b  ret i32 %v'),
    'by zero',
  ],
  'a freeze dropped': [f('%v = add nsw i32 %a, %b  %w = freeze i32 %v  ret i32 [[%w|%v]]'), 'returns poison'],
  'a poison lane': [
    f('%v = insertelement <2 x i32> [[zeroinitializer|poison]], i32 %a, i32 0  ret <2 x i32> %v', '<2 x i32>'),
    'poison>',
  ],
  'the sign of a zero': [f('%v = fadd float %x, 0.0  ret float [[%v|%x]]', 'float'), 'returns -0'],
  'a number for a NaN': [f('%v = fsub float %x, %x  ret float [[%v|0.0]]', 'float'), 'returns nan'],
  'nsz added': [f('%v = fmul [[|nsz]] float %x, 2.0  ret float %v', 'float'), '-0'],
  'inbounds added': [
    f(
      '%e = getelementptr [[|inbounds]] i8, ptr %p, i64 1000  %r = getelementptr i8, ptr %e, i64 -1000  %v = load i32, ptr %r  ret i32 %v',
    ),
    'poison',
  ],
  '!range added': [f('%v = load i32, ptr %p[[|, !range !{i32 0, i32 8}]]  ret i32 %v'), 'returns poison'],
  'noalias added': [f('store i32 1, ptr %p  %v = load i32, ptr %q  ret i32 %v', 'i32', '[[|noalias]]'), 'noalias'],
  'readonly added': [f('store i32 1, ptr %p  ret i32 0', 'i32', '[[|readonly]]'), 'rule out'],
  'dereferenceable added': [f('ret i32 0', 'i32', '[[|dereferenceable(4)]]'), 'dereferenceable'],
  'noundef added': [
    helper('void @h(i32 [[|noundef]] %v)', 'ret void', '%v = add nsw i32 %a, %b  call void @h(i32 %v)'),
    'must be defined',
  ],
  'a capture denied': [
    `@k = global ptr null\n${f('store ptr %p, ptr @k  ret i32 0', 'i32', '[[|captures(none)]]')}`,
    'captures',
  ],
  'argmem claimed': [
    helper('void @h() [[|memory(argmem: readwrite)]]', 'store i32 1, ptr @g  ret void', 'call void @h()'),
    'rule out',
  ],
  'byval dropped': [
    helper('void @h(ptr [[byval(i32)|]] %r)', 'store i32 1, ptr %r  ret void', 'call void @h(ptr [[byval(i32)|]] %p)'),
    'does not write p1',
  ],
  'a convention changed on one side': [helper('[[|fastcc]] void @h()', 'ret void', 'call void @h()'), 'convention'],
  'a parameter dropped on one side': [
    helper('void @h([[i32 %v|]])', 'ret void', 'call void @h(i32 1)'),
    'it calls void ()',
  ],
  'a tail call that reads the stack': [
    f('%s = alloca i32  store i32 0, ptr %s  [[|tail]] call void @take(ptr %s)  ret i32 0'),
    'tail call',
  ],
};

const RIGHT = {
  'an end to the lifetime of a byval copy that was passed on': `
    define internal void @h(ptr byval(i32) %r) { call void @take(ptr %r)  ret void }
    ${f(`[[call void @h(ptr byval(i32) %p)|%s = alloca i32  call void @llvm.lifetime.start.p0(ptr %s)
      %v = load i32, ptr %p, align 1  store i32 %v, ptr %s  call void @take(ptr %s)  call void @llvm.lifetime.end.p0(ptr %s)]]
      call void @unknown()  ret i32 0`)}`,
  'a memcpy onto itself, as LLVM declares it': f(
    'call void @llvm.memcpy.p0.p0.i64(ptr [[|noalias]] %p, ptr %p, i64 4, i1 false)  ret i32 0',
  ),
  'a load forwarded under noalias': f(FORWARDED, 'i32', 'noalias'),
  'any value for frozen poison': f('%v = freeze i32 poison  %w = add i32 %v, %a  ret i32 [[%w|%a]]'),
  'poison that spreads to a neighbouring byte in a wide copy': f(
    `%s = alloca i32  store i32 0, ptr %s  store i8 poison, ptr %s
      [[call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %s, i64 4, i1 false)|%v = load i32, ptr %s
      %z = icmp eq i32 %a, 0  %w = select i1 %z, i32 %v, i32 0  store i32 %w, ptr @g]]  ret i32 0`,
  ),
  'another NaN': f(
    '%v = fdiv float 0.0, 0.0  store float [[%v|0xFFF8000020000000]], ptr %p  ret float [[%v|0xFFF8000020000000]]',
    'float',
  ),
  'either zero under nsz': f('%v = fadd nsz float %x, 0.0  ret float [[%v|%x]]', 'float'),
  'undef that is masked away': f('%v = and i32 undef, 0  ret i32 [[0|%v]]'),
  'stack slots in another order': f(
    '[[|%t = alloca i64]]  %s = alloca i32  store i32 1, ptr %s  call void @take(ptr %s)  ret i32 0',
  ),
  'two stores as one of a vector': f(
    '[[store i32 1, ptr %p  %r = getelementptr i32, ptr %p, i64 1  store i32 2, ptr %r|store <2 x i32> <i32 1, i32 2>, ptr %p, align 4]]  ret i32 0',
  ),
};

describe('refinement', () => {
  for (const [name, [text, words]] of Object.entries(WRONG))
    it(`refuses ${name}`, () => expect(() => checkRefinement(...sides(text))).to.throw(words));
  for (const [name, text] of Object.entries(RIGHT))
    it(`allows ${name}`, () => expect(checkRefinement(...sides(text))).to.be.above(10));
});

describe('the interpreter', () => {
  const run = (text, ...args) => interpret(sides(text)[0], 'f', args);

  itWith('lli-22', 'agrees with lli on generated programs', async () => {
    const { runs, disagreements } = compareWithLli(
      await fc.sample(llvmModule(), { seed: Number(process.env.SEED ?? 1), numRuns: 40 }),
    );
    expect(disagreements).to.eql([]);
    expect(runs).to.be.above(60);
  });

  it('takes pointers as offsets into shared memory, and zero for those that are left out', () => {
    const { value, memory } = run(f(FORWARDED), 0n, 0n, 0n, 4n);
    expect(value).to.equal(1n);
    expect(memory.slice(0, 8)).to.eql([2, 0, 0, 0, 1, 0, 0, 0]);
  });

  it('refuses a call that leaves out an integer', () => {
    expect(() => run(f(FORWARDED), 0n)).to.throw(RangeError);
  });

  for (const [instruction, bits] of [
    [`sitofp i64 ${2n ** 60n + 2n ** 36n + 1n} to float`, 0x5d800001n],
    ['call float @llvm.fma.f32(float 4097.0, float 4097.0, float 0x3C30000000000000)', 0x4b801001n],
  ]) {
    it(`rounds once where a double would round twice: ${instruction}`, () => {
      expect(run(f(`%v = ${instruction}  ret float %v`, 'float'), 0n, 0n).value).to.equal(bits);
    });
  }

  it('says what it lacks', () => {
    const { kind, reason } = run(f('%v = fpext float %x to fp128  ret i32 0'), 0n, 0n);
    expect(kind).to.equal('unsupported');
    expect(reason).to.match(/the type fp128$/);
  });
});
