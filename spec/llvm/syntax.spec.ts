import { expect } from 'chai';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { ParseError } from '../../lib/index.js';
import { findGlobal, parse, print, verify } from '../../lib/llvm/index.js';
import { load, LOOP } from '../support/ir.js';
import { canonical, collectGarbage, fixture, itWith, SAVED, SHAPES } from '../support/tools.js';

const reprint = (source) => print(parse(source));
const inFunction = (body) => `define void @f(i32 %a) {\n${body}\n}\n`;

describe('LLVM IR text', () => {
  for (const [name, tool] of [
    ['language.ll', 'opt-22'],
    ['debug.ll', 'opt-22'],
    ['typed-pointers.ll', 'opt-14'],
  ]) {
    it(`prints ${name} as it was written`, () => expect(reprint(fixture(name))).to.equal(fixture(name)));
    it(`finds ${name} valid`, () => expect(verify(parse(fixture(name)))).to.eql([]));
    itWith(tool, `agrees with ${tool} that ${name} is valid`, () => {
      expect(canonical(reprint(fixture(name)), tool)).to.equal(canonical(fixture(name), tool));
    });
  }

  it("differs from clang's output in comments alone", () => {
    const source = readFileSync(SHAPES, 'utf8');
    expect(reprint(source)).to.equal(source.replace(/^;.*\n/gm, '').replace(/ *; preds.*/g, ''));
  });

  const SPELLINGS = {
    'gaps in numbers': [
      inFunction('  %5 = add i32 %a, 1\n  add i32 %5, 1\n  ret void'),
      '%1 = add i32 %a, 1\n  %2 = add i32 %1, 1',
    ],
    'hexadecimal and wrapped integers': ['@a = global [3 x i8] [i8 u0xFF, i8 s0x0F, i8 257]', '[i8 -1, i8 -1, i8 1]'],
    'block comments and use-list orders': [
      inFunction('  ret /* ; */ void\n  uselistorder i32 %a, { 1, 0 }'),
      '{\n  ret void\n}',
    ],
    'typed pointers that disagree': [
      inFunction('  %p = alloca i32\n  store i8 0, i8* %p\n  ret void'),
      'store i8 0, ptr %p',
    ],
    'an undeclared intrinsic': [
      inFunction('  call void @llvm.trap()\n  ret void'),
      'call void @llvm.trap()\n  ret void\n}\n',
    ],
    'a node written in place': [inFunction('  ret void, !a !{!{ptr @f}}'), '!a !0\n}\n\n!0 = !{!{ptr @f}}'],
    'an address space from the layout': [
      'target datalayout = "P1"\ndeclare void @f()',
      'declare void @f() addrspace(1)',
    ],
    'a named address space': [
      'target datalayout = "p2(far):32:32-A5"\n@a = addrspace("far") global ptr addrspace("A") null',
      '@a = addrspace(2) global ptr addrspace(5) null',
    ],
    'a length next to its x': ['@a = external global [3x <10x i8>]', '[3 x <10 x i8>]'],
    'counts in hexadecimal': ['@a = external global [u0x10 x i8], align u0x8', '[16 x i8], align 8'],
    'a type next to its value': [
      '@a = global { i8, i1, double } { i8-1, i1true, double-1.0 }',
      '{ i8 -1, i1 true, double -1.0 }',
    ],
    "a function's alignment in parentheses": ['declare void @f() align(8)', '@f() align 8'],
    'a summary': ['^0 = module: (path: "a.o", hash: (0, 0))\n^1 = flags: 8', '(0, 0))\n^1 = flags: 8'],
    'text that is not ASCII': [
      '@"é" = global [2 x i8] c"é"\n!0 = !{!"é"}',
      '@"\\C3\\A9" = global [2 x i8] c"\\C3\\A9"\n\n!0 = !{!"\\C3\\A9"}',
    ],
  };
  for (const [what, [source, expected]] of Object.entries(SPELLINGS)) {
    it(`reads ${what}`, () => expect(reprint(source)).to.include(expected));
  }

  it('keeps bytes that are not UTF-8', () => {
    const source = Buffer.from('@"\xe9" = global [3 x i8] c"\xff\xc3\xa9" ; \xfe\n', 'latin1');
    expect(reprint(source)).to.equal('@"\\E9" = global [3 x i8] c"\\FF\\C3\\A9"\n');
  });

  it('keeps such bytes after a byte order mark too', () => {
    const source = Buffer.from('\xef\xbb\xbf@a = global [1 x i8] c"\xff"\r\n', 'latin1');
    expect(reprint(source)).to.equal('@a = global [1 x i8] c"\\FF"\n');
  });

  it('takes any bytes in a name for the same name, be they raw or escaped', () => {
    const byte = fc.oneof(fc.integer({ min: 0x80, max: 0xff }), fc.constant(0x20));
    const character = fc.constantFrom('é', '\ufffd', '\ufeff', '😀').map((text) => [...Buffer.from(text)]);
    const property = fc.property(fc.array(fc.oneof(byte, character), { minLength: 1 }), (pieces) => {
      const bytes = pieces.flat();
      const escaped = bytes.map((each) => (each === 0x20 ? ' ' : `\\${each.toString(16).toUpperCase()}`)).join('');
      const source = Buffer.from(`@"${String.fromCharCode(...bytes)}" = global ptr @"${escaped}"`, 'latin1');
      expect(reprint(source)).to.equal(`@"${escaped}" = global ptr @"${escaped}"\n`);
    });
    fc.assert(property);
  });

  it('reads a name that is UTF-8 as text, in a file that has other bytes too', () => {
    const source = Buffer.concat([Buffer.from('@"é\ufffd" = global i8 0 ; '), Buffer.of(0xff)]);
    expect(findGlobal(parse(source), 'é\ufffd')).to.not.equal(undefined);
  });

  for (const [order, bytes] of [
    ['little', Buffer.from('; nothing', 'utf16le')],
    ['big', Buffer.from('; nothing', 'utf16le').swap16()],
  ]) {
    it(`refuses ${order}-endian UTF-16 without a byte order mark`, () => {
      expect(() => parse(bytes)).to.throw(ParseError, 'if it is UTF-16, save it as UTF-8 or with a byte order mark');
    });
  }

  for (const [how, save] of Object.entries(SAVED)) {
    it(`gives the same result for a file with ${how}`, () => {
      for (const name of ['language.ll', 'debug.ll']) expect(reprint(save(fixture(name)))).to.equal(fixture(name));
    });
  }

  it('shows the file, the line, the column and a caret', () => {
    expect(() => parse(inFunction('\t%x = add i32 %a, %nope\n  ret void'), { filename: 'a.ll' }))
      .to.throw(ParseError)
      .that.includes({
        line: 2,
        column: 19,
        message: `a.ll:2:19: error: %nope is never defined\n\t%x = add i32 %a, %nope\n\t${' '.repeat(17)}^`,
      });
  });

  const ERRORS = [
    [inFunction('  frob i32 %a'), "expected an instruction, found 'frob'"],
    [inFunction('  %x = add i64 %a, 1'), '%a has type i32, not i64'],
    [inFunction('  %a = add i32 1, 1'), '%a is defined twice'],
    [inFunction('  %x = add i32 1, 1'), 'has no terminator'],
    [inFunction('  br label %a'), '%a is a value, not a block'],
    [inFunction('  %x = store i32 0, ptr null'), 'has no result to name'],
    [inFunction('  ret void, !dbg !3'), '!3 is never defined'],
    ['@a = global %T zeroinitializer', 'type %T is never defined'],
    ['@a = global [2 x i8] c"abc"', 'this string has type [3 x i8]'],
    ['@a = global [2 x i8] [i8 1]', 'has 2 members, not 1'],
    ['@a = global float 1', "'1' cannot have type float"],
    ['@a = addrspace("far") global i8 0', 'the data layout names no address space "far"'],
    ['@a = global i0 0', 'the width of an integer'],
    ['@a = global i8 0, comdat', 'comdat $a is never defined'],
    ['@a = global ptr blockaddress(@a, %b)', '@a is not a function with a body'],
    ['source_filename = "open', 'never closed'],
    ['define void @f() {', 'found the end of the file'],
    [`@a = global ${'[1 x '.repeat(1e5)}`, 'nests deeper than the limit of 500'],
    [`!0 = ${'!{'.repeat(1e5)}`, 'nests deeper than the limit of 500'],
    [`@a = global i8 ${'add (i8 '.repeat(1e5)}`, 'nests deeper than the limit of 500'],
    [Uint8Array.of(0x42, 0x43, 0xc0, 0xde, 0x35), 'run llvm-dis'],
    [Buffer.of(0x42, 0x43, 0xc0, 0xde, 0x35).toString(), 'this is LLVM bitcode'],
    [new Uint8Array(2 ** 28 + 1), 'larger than the limit of 256 MiB'],
  ];
  for (const [source, message] of ERRORS)
    it(`says: ${message}`, () => expect(() => parse(source)).to.throw(ParseError, message));

  it('reads into a context without an event, even when it fails', () => {
    const { context, events } = load();
    expect(print(parse(LOOP, { context }))).to.equal(LOOP);
    expect(() => parse(`${LOOP}oops`, { context })).to.throw(ParseError);
    expect(events).to.eql([]);
  });

  it('reads, verifies, clones, erases and prints a function of 100,000 blocks (long)', () => {
    const blocks = Array.from(
      { length: 1e5 },
      (_, n) => `b${n}:\n  %v${n + 1} = add i32 %v${n}, 1\n  br label %b${n + 1}\n`,
    );
    const text = `define i32 @f(i32 %v0) {\n${blocks.join('\n')}\nb100000:\n  ret i32 %v100000\n}\n`;
    const module = parse(text);
    const original = module.regions[0].first.first;
    const copy = original.clone();
    original.erase();
    copy.insertAtEnd(module.regions[0].first);
    expect(verify(module)).to.eql([]);
    expect(print(module) === text).to.equal(true);
  });

  it('gives a repeated name a variant that nothing else has', () => {
    const { value, text } = load();
    value('y').setName('x');
    value('z').setName('x.1');
    expect(text()).to.include('%x.2 = mul i32 %x, %x\n  %x.1 = sub');
  });

  it('prints invalid IR so that it can be seen, and not mistaken for valid', () => {
    const { op, text } = load();
    op('x').remove();
    op('r').removeSuccessor(4);
    expect(text()).to.include('mul i32 %<x>, %<x>').and.include('[ %step, <missing> ]');
  });

  it('holds no finished module during a synchronous loop over many', async () => {
    await collectGarbage();
    const heapUsed = () => {
      globalThis.gc();
      return process.memoryUsage().heapUsed;
    };
    const text = `@g = global ptr @f\n@h = global [1 x ptr] [ptr @f]\ndefine void @f() { ${'store i8 1, ptr @g\n'.repeat(2000)} ret void }`;
    const before = heapUsed();

    for (let count = 0; count < 50; count++) parse(text);
    // Held, they would take over 30 MB.
    expect(heapUsed() - before).to.be.below(10e6);
  });
});
