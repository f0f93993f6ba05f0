import { expect } from 'chai';
import { revert, runPipeline } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import { MOVES } from '../../lib/tune/moves/small-moves.js';
import { bodyIn, inFunction } from '../support/bodies.js';
import { canonical, compile, interpret, itWith, output } from '../support/tools.js';

const SEEDS = 24;
const X86 = 'target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"\ntarget triple = "x86_64-pc-linux-gnu"\n';

/** Each text, other than its input, that a move makes of a module over many seeds. */
function outcomes(name, text) {
  const move = MOVES.find((each) => each.name === name);
  const original = print(parse(text));
  const texts = Array.from({ length: SEEDS }, (_, seed) => {
    const module = parse(text);
    expect(runPipeline(asProgram(module), move, { seed }).failures).to.eql([]);
    return print(module);
  });
  return [...new Set(texts)].filter((each) => each !== original);
}
const bodies = (name, body, options) => outcomes(name, inFunction(body, options)).map(bodyIn);
const makes = (name, title, body, expected, options) =>
  it(`${name} ${title}`, () => expect(bodies(name, body, options)).to.have.members([expected].flat()));
const leaves = (name, title, body, options) => makes(name, `leaves ${title}`, body, [], options);

describe('the moves of tune', () => {
  const LOAD = '%x = load i32, ptr %p';
  makes('reorder', 'swaps loads', `${LOAD}; %y = load i32, ptr %q; ret i32 0`, [
    `%y = load i32, ptr %q; ${LOAD}; ret i32 0`,
  ]);
  leaves('reorder', 'a load before a store that may overlap it', `${LOAD}; store i32 1, ptr %q; ret i32 %x`);
  leaves('reorder', 'stores that may overlap', 'store i32 0, ptr %p; store i32 1, ptr %q; ret i32 0');
  leaves(
    'reorder',
    'a load after a call that may not return',
    `%y = call i32 @pure(i32 %a) [ "deopt"() ]; ${LOAD}; ret i32 %x`,
  );
  leaves('reorder', 'a store before a call that reads', 'store i32 0, ptr %p; %x = call i32 @read(); ret i32 %x');
  leaves('reorder', 'a division after a call', 'call void @exit(); %x = udiv i32 %a, %b; ret i32 %x');
  leaves('reorder', 'volatile loads', '%x = load volatile i32, ptr %p; %y = load volatile i32, ptr %q; ret i32 0');
  leaves(
    'reorder',
    'nothing between a musttail call and its ret',
    '%x = add i32 %a, 1; %y = musttail call i32 @f(i32 %a, i32 %b, i1 %c, ptr %p, ptr %q); ret i32 %y',
  );

  const guarded = (before, inside) =>
    `${before}br i1 %c, label %then, label %else; then:; ${inside}ret i32 %x; else:; ret i32 0`;
  const SUM = '%x = add nsw i32 %a, %b; ';
  makes('hoist', 'lifts a sum', guarded('', SUM), guarded(SUM, ''));
  leaves('hoist', 'a division under its guard', guarded('', '%x = sdiv i32 %a, %b; '));
  leaves('hoist', 'a load under its guard', guarded('', `${LOAD}; `));
  makes('sink', 'lowers a load, without its promises', guarded(`${LOAD}, !noundef !2; `, ''), guarded('', `${LOAD}; `));
  leaves('sink', 'a load above a store', guarded(`${LOAD}; store i32 1, ptr %q; `, ''));
  leaves(
    'sink',
    'a load above the end of a lifetime',
    guarded(`${LOAD}; call void @llvm.lifetime.end.p0(ptr %p); `, ''),
  );
  const looping = (first) =>
    `${first}; br label %loop; loop:; %y = add i32 %x, 1; store i32 %y, ptr %q; %m = call i1 @more() memory(none); br i1 %m, label %loop, label %out; out:; ret i32 0`;
  leaves('sink', 'a load outside a loop that stores after using it', looping(LOAD));
  leaves('sink', 'a freeze outside a loop', looping('%x = freeze i32 %a'));
  const usedTwice = (first) => guarded(`${first}; store i32 %x, ptr %q; `, '');
  makes(
    'copy',
    'repeats a sum at a later use',
    usedTwice('%x = add i32 %a, %b'),
    '%x = add i32 %a, %b; store i32 %x, ptr %q; br i1 %c, label %then, label %else; then:; %x.1 = add i32 %a, %b; ret i32 %x.1; else:; ret i32 0',
  );
  leaves('copy', 'a freeze', usedTwice('%x = freeze i32 %a'));
  leaves('copy', 'a load that a store may have spoilt', usedTwice(LOAD));

  const choice = (test, sides) => `%f = bitcast i32 %a to float; %t = ${test}; %x = select i1 %t, ${sides}; ret i32 %x`;
  makes(
    'invert',
    'minds NaN',
    choice('fcmp olt float %f, %f', 'i32 %a, i32 %b'),
    choice('fcmp uge float %f, %f', 'i32 %b, i32 %a'),
  );
  leaves(
    'invert',
    'a test with another user',
    '%t = icmp eq i32 %a, %b; store i1 %t, ptr %p; %x = select i1 %t, i32 %a, i32 %b; ret i32 %x',
  );
  makes('commute', 'mirrors a predicate', '%t = icmp slt i32 %a, %b; ret i32 0', '%t = icmp sgt i32 %b, %a; ret i32 0');
  leaves('commute', 'a subtraction', '%x = sub i32 %a, %b; ret i32 %x');
  makes('regroup', 'drops the flags', '%x = add nsw i32 %a, %b; %y = add nuw i32 %x, 1; ret i32 %y', [
    '%x = add i32 1, %b; %y = add i32 %x, %a; ret i32 %y',
    '%x = add i32 %a, 1; %y = add i32 %x, %b; ret i32 %y',
  ]);
  makes(
    'restate',
    'adds what is disjoint',
    '%x = or disjoint i32 %a, %b; ret i32 %x',
    '%x = add i32 %a, %b; ret i32 %x',
  );
  leaves(
    'restate',
    'a plain or, zext and icmp',
    '%x = or i32 %a, %b; %y = zext i32 %a to i64; %t = icmp ult i32 %a, %b; ret i32 %x',
  );
  leaves('weigh', "the user's weights", guarded('%x = add i32 %a, %b; ', '').replace('label %else', '$&, !prof !3'));
  const weighed = (weights) => guarded(SUM, '').replace('label %else', `$&, !prof !{!"branch_weights", ${weights}}`);
  leaves('weigh', 'the weights of an expectation', weighed('!"expected", i32 3, i32 1'));
  it('weigh changes weights of its own', () => expect(bodies('weigh', weighed('i32 3, i32 1'))).not.to.eql([]));
  leaves(
    'share',
    'the arguments of intrinsics, and divisors',
    '%x = udiv i32 %a, 7; %y = udiv i32 %b, 7; call void @llvm.lifetime.end.p0(ptr @g); call void @llvm.lifetime.end.p0(ptr @g); ret i32 %x',
  );
  leaves(
    'share',
    'a variable that each thread has for itself',
    'store i32 %a, ptr @own; store i32 %b, ptr @own; ret i32 0',
    {
      globals: '@own = thread_local global i32 0',
    },
  );
  makes(
    'drop-tail',
    'makes an ordinary call',
    '%x = tail call i32 @leaf(); ret i32 %x',
    '%x = call i32 @leaf(); ret i32 %x',
    { globals: 'define internal i32 @leaf() { ret i32 1 }' },
  );
  leaves('drop-tail', 'a tail call into another file', '%x = tail call i32 @read(); ret i32 %x');
  leaves(
    'drop-tail',
    'a loop of tail calls',
    '%x = tail call i32 @f(i32 %a, i32 %b, i1 %c, ptr %p, ptr %q); ret i32 %x',
  );
  leaves('drop-tail', 'a tail call through a pointer', '%x = tail call i32 %p(); ret i32 %x');

  for (const call of ['@setjmp(ptr %p)', '@llvm.eh.sjlj.setjmp(ptr %p)'])
    leaves('hoist', `a sum below ${call}`, guarded(`%j = call i32 ${call}; `, SUM), {
      globals: 'declare i32 @setjmp(ptr) returns_twice  declare i32 @llvm.eh.sjlj.setjmp(ptr)',
    });
  leaves(
    'pin',
    'the slot that a catchpad names',
    '%s = alloca [1 x i32]; %e = getelementptr [1 x i32], ptr %s, i32 0, i32 0; invoke void @effect() to label %out unwind label %pad; pad:; %w = catchswitch within none [label %catch] unwind to caller; catch:; %t = catchpad within %w [ptr @g, i32 0, ptr %e]; catchret from %t to label %out; out:; ret i32 0',
  );

  describe('schedule', () => {
    const changes = (attributes, body = '') =>
      outcomes('schedule', `${X86}define void @f(float %x) ${attributes} { ${body}  ret void }`).length > 0;
    const BASELINE = '"target-cpu"="x86-64" "target-features"="+cx8,+sse,+sse2,-avx"';

    it('tunes for other models', () => expect(changes(BASELINE)).to.equal(true));
    for (const attributes of ['"target-cpu"="skylake-avx512"', '"target-cpu"="x86-64" "target-features"="+fma"', ''])
      it(`leaves a function that may use AVX, under '${attributes}'`, () =>
        expect(changes(attributes)).to.equal(false));
    it('leaves a function that is marked for loose arithmetic', () => {
      expect(changes(`${BASELINE} "unsafe-fp-math"="true"`)).to.equal(false);
    });
    it('leaves a function whose results may be estimated', () => {
      expect(changes(BASELINE, '%y = fdiv arcp float 1.0, %x')).to.equal(false);
    });
  });

  describe('convention', () => {
    const moduleWith = ({
      head = X86,
      callee = 'internal fastcc i32 @g(ptr %p)',
      body = '',
      call,
      rest = '',
    } = {}) => `${head}
      define ${callee} { ${body} ret i32 0 }
      declare i32 @setjmp(ptr) returns_twice
      define i32 @f(ptr %p) personality ptr @f { ${call ?? '%x = call fastcc i32 @g(ptr %p)'} ret i32 0 }
      ${rest}`;

    it('changes a local function together with its calls', () => {
      const [text, ...others] = outcomes('convention', moduleWith());
      expect(text.match(/preserve_mostcc/g)).to.have.length(2);
      expect(text).not.to.include('fastcc');
      expect(others).to.eql([]);
    });

    const left = {
      'that others can call': { callee: 'fastcc i32 @g(ptr %p)' },
      'whose address is taken': { rest: '@table = global ptr @g' },
      'that is passed to itself': { call: '%x = call fastcc i32 @g(ptr @g)' },
      'that takes an argument in memory': { callee: 'internal fastcc i32 @g(ptr byval(i32) %p)' },
      'that calls setjmp': { body: '%j = call i32 @setjmp(ptr %p)' },
      'that is invoked': {
        call: '%x = invoke fastcc i32 @g(ptr %p) to label %on unwind label %pad  pad: %e = landingpad i32 cleanup  ret i32 1  on:',
      },
      'that checks for stack space before its prologue': { callee: 'internal fastcc i32 @g(ptr %p) "split-stack"' },
      'that calls a tracer before its prologue': { callee: 'internal fastcc i32 @g(ptr %p) "fentry-call"="true"' },
      'that probes its stack': { callee: 'internal fastcc i32 @g(ptr %p) "probe-stack"="probe"' },
      'with a huge frame': { body: '%s = alloca [3000000000 x i8]' },
      'with prologue data': { callee: 'internal fastcc i32 @g(ptr %p) prologue i8 144' },
      'that an optnone function calls': {
        rest: 'define void @h() noinline optnone { call fastcc i32 @g(ptr null)  ret void }',
      },
      'that assembly could name': { head: `${X86}module asm "call g"` },
      'for another target': { head: 'target triple = "riscv64-unknown-linux-gnu"' },
    };
    for (const [title, parts] of Object.entries(left))
      it(`leaves a function ${title}`, () => expect(outcomes('convention', moduleWith(parts))).to.eql([]));
  });

  const PROGRAM = `#include <stdio.h>
    struct Big { char pad[300]; int a, b, c; unsigned char d[8]; } big = { .a = 3, .b = 5 };
    __attribute__((noinline)) static int mix(struct Big *s, int n, float scale) {
      int sum = 0, last = 1;
      for (int i = 0; i < n; i++) {
        if ((i & 1) && s->a < 900) s->b += s->a * i + n + sum;
        else if (scale * i > 4.5f) s->c ^= s->b + 100000;
        else s->d[i & 7] = (last << 1) | 1;
        last = sum, sum += s->c > s->b ? s->a : s->d[(unsigned)i % 8] + 100000;
      }
      return sum + last;
    }
    __attribute__((noinline)) int show(int x) { return printf("%d %d %d\\n", x, big.b, big.c); }
    int main(int argc, char **argv) {
      struct Big other = big;
      show(mix(&big, 9 + argc, argc) + mix(&other, 20, 0.5f));
      return 0;
    }
    __attribute__((noinline)) static int triple(int x) { return x * big.a; }
    int forward(int x) { return triple(x + 1); }`;

  let compiled;
  const optimised = () =>
    (compiled ??= output('opt-22', ['-S', '-passes=default<Oz>'], { input: compile(PROGRAM, '-g') }));
  const forSpeed = () => parse(optimised().replaceAll(/ (minsize|optsize)/g, ''));

  itWith(['clang-22', 'opt-22'], 'leave no trace in a C program when they are reverted', () => {
    const module = forSpeed();
    const before = print(module);
    runPipeline(asProgram(module), revert(MOVES));
    expect(print(module)).to.equal(before);
  });

  itWith(['clang-22', 'opt-22', 'lli-22'], 'all fire on a C program, which then prints the same', () => {
    const module = forSpeed();
    const program = asProgram(module);
    const fired = new Set();
    for (let seed = 0; seed < 9; seed++) {
      const { failures, statistics } = runPipeline(program, MOVES, { seed });
      expect(failures).to.eql([]);
      for (const { pass, kept } of statistics) if (kept > 0) fired.add(pass);
    }
    expect([...fired]).to.have.members(MOVES.map(({ name }) => name));
    expect(interpret(canonical(print(module)))).to.eql(interpret(optimised()));
  });
});
