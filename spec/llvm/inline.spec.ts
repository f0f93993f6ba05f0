import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { asProgram, inline, inlineCall, whyNotInlinable } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { FULL, onEach, optimise, TIDY } from '../support/pipelines.js';
import { canonical, compile, itWith, output, scratchFolder } from '../support/tools.js';

const heavy = (name, head = '', count = 12) =>
  `define ${head} i32 @${name}(i32 %v0) { ${Array.from({ length: count }, (_, at) => `%v${at + 1} = mul i32 %v${at}, %v0`).join('\n')} ret i32 %v${count} }\n`;
const caller = (name, ...args) =>
  `define i32 @${name}(i32 %r0) { ${args.map((each, at) => `%r${at + 1} = call i32 @callee(i32 ${each})`).join('\n')} store i32 %r1, ptr null  ret i32 %r${args.length} }\n`;
const callsIn = (text) => text.match(/call i32 @callee/g)?.length ?? 0;

describe('inline', () => {
  const folder = scratchFolder();
  const run = (text) => optimise(text, `inline(${TIDY})`);

  it('keeps a call site that folds away, and takes back one that does not', () => {
    expect(run(heavy('callee') + caller('f', '1', '%r0')))
      .to.include('store i32 1')
      .and.include('call i32 @callee(i32 %r0)');
  });

  it('counts a callee that can then be erased, unless its linkage or its comdat keeps it', () => {
    expect(run(heavy('callee', 'internal') + caller('f', '%r0'))).not.to.include('@callee');
    expect(callsIn(run(heavy('callee', 'weak_odr') + caller('f', '%r0')))).to.equal(1);
    const shared = `$c = comdat any\n@mate = linkonce_odr global i8 0, comdat($c)\n${heavy('callee', 'linkonce_odr').replace(') {', ') comdat($c) {')}`;
    expect(callsIn(run(shared + caller('f', '%r0')))).to.equal(1);
  });

  it('tries all the calls of a discardable function together', () => {
    const callers = caller('f', '%r0') + caller('g', '%r0');
    expect([
      callsIn(run(heavy('callee', '', 4) + callers)),
      callsIn(run(heavy('callee', 'internal', 4) + callers)),
    ]).to.eql([2, 0]);
  });

  it('blames a clean-up pass that breaks the caller', () => {
    const { module, problems } = load(heavy('callee', 'internal') + caller('f', '%r0'));
    const { failures } = runPipeline(asProgram(module), inline(onEach('ret', (op) => op.erase())));
    expect([failures.map((each) => `${each.pass} ${each.unit}`), problems()]).to.eql([['planted @f'], []]);
  });

  it('leaves the caller only the promises that the callee makes too', () => {
    const attributed = (text, attributes) => text.replace(') {', `) ${attributes} {`);
    const text = run(
      attributed(heavy('callee', 'internal'), '"min-legal-vector-width"="512"') +
        attributed(caller('f', '%r0'), 'mustprogress "min-legal-vector-width"="0"'),
    );
    expect(text)
      .to.include('"min-legal-vector-width"="512"')
      .and.not.match(/mustprogress|@callee/);
  });

  it('keeps a large frame out of a recursive caller', () => {
    const callee =
      'define internal i32 @callee(i32 %n) { %p = alloca [4096 x i8]  store volatile i32 %n, ptr %p  ret i32 %n }\n';
    const calling = (next) =>
      `define i32 @f(i32 %n) { %a = call i32 @callee(i32 %n)  %b = call i32 @${next}(i32 %a)  ret i32 %b }\ndeclare i32 @g(i32)`;
    expect(['g', 'f'].map((next) => callsIn(run(callee + calling(next))))).to.eql([0, 1]);
  });

  it('declines a site before a call that must stay in the entry block', () => {
    const { op } = load(`${heavy('callee')}declare void @llvm.localescape(...)
      define void @f() { %p = alloca i8  %r = call i32 @callee(i32 1)  call void (...) @llvm.localescape(ptr %p)  ret void }`);
    expect(whyNotInlinable(op('r'))).to.include('entry block');
  });

  it('declines a callee that semantic interposition lets the linker replace', () => {
    const flags = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}';
    const reasons = ['', 'dso_local'].map((head) =>
      whyNotInlinable(load(heavy('callee', head) + caller('f', '1') + flags).op('r1')),
    );
    expect([reasons[0].includes('another definition'), reasons[1]]).to.eql([true, undefined]);
  });

  const DECLINED = {
    'pick another definition': heavy('callee', 'weak'),
    'calling conventions differ': heavy('callee', 'fastcc'),
    recursive: caller('callee', '1'),
    'allocates stack space': 'define i32 @callee(i32 %n) { %p = alloca i8, i32 %n  ret i32 0 }',
    'compiled in different ways': 'define i32 @callee(i32 %n) "target-features"="+avx2" { ret i32 0 }',
    'not a direct call': 'declare i32 @callee(i32)',
  };
  for (const [reason, callee] of Object.entries(DECLINED)) {
    it(`declines, and changes nothing: ${reason}`, () => {
      const { op, events } = load(`${caller('f', '%r0')}${callee}`);
      expect(whyNotInlinable(op('r1'))).to.include(reason);
      expect([inlineCall(op('r1')), events]).to.eql([false, []]);
    });
  }

  const PROGRAM = `extern "C" int printf(const char *, ...);
    struct Big { long a[5]; };
    struct Noisy { int id; ~Noisy() { printf("~%d ", id); } };
    static long spend(Big big, int n) { int local[3] = {n, 2, 3}; big.a[0] += local[n % 3]; return big.a[0]; }
    static int risky(int n) { Noisy one{n}; if (n == 1) throw 1.5; if (n == 2) throw n; return n; }
    static int careful(int n) { Noisy two{-n}; try { return risky(n); } catch (double) { return -1; } }
    int main() {
      Big big{{7}};
      for (int n = 0; n < 4; n++) {
        long seen = n;
        try { seen += spend(big, n); seen += careful(n); } catch (int code) { printf("caught %d ", code); }
        printf("%ld %ld\\n", seen, big.a[0]);
      }
    }`;
  itWith(
    ['clang-22', 'opt-22'],
    'keeps exceptions, byval arguments, allocas and debug information right, with every site inlined',
    () => {
      const source = compile(PROGRAM, '-x', 'c++', '-g');
      const everything = [onEach('call', inlineCall), onEach('invoke', inlineCall)];
      const inlined = optimise(source, [everything, everything, everything]);
      expect(canonical(inlined).split('@main()')[1].split('\n}')[0])
        .to.include('llvm.memcpy')
        .and.not.match(/@_ZL\d+(spend|risky|careful)/);
      const [expected, ...actual] = [source, inlined, optimise(inlined, FULL)].map((text) => {
        output('clang++-22', ['-w', folder.write('program.ll', text), '-o', folder.path('program')]);
        return output(folder.path('program'), []);
      });
      expect(expected).to.include('caught 2');
      expect(actual).to.eql([expected, expected]);
    },
  );
});
