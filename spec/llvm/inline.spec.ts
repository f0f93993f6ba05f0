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

  it('counts a callee that can then be erased', () => {
    expect(run(heavy('callee', 'internal') + caller('f', '%r0'))).not.to.include('@callee');
  });

  it('counts no callee that its linkage keeps', () => {
    expect(callsIn(run(heavy('callee', 'weak_odr') + caller('f', '%r0')))).to.equal(1);
  });

  it('counts no callee that its comdat keeps', () => {
    const shared = `$c = comdat any\n@mate = linkonce_odr global i8 0, comdat($c)\n${heavy('callee', 'linkonce_odr').replace(') {', ') comdat($c) {')}`;
    expect(callsIn(run(shared + caller('f', '%r0')))).to.equal(1);
  });

  it('erases a callee that is alone in its comdat', () => {
    const callee = heavy('callee', 'linkonce_odr').replace(') {', ') comdat {');
    expect(run(`$callee = comdat any\n${callee}${caller('f', '%r0')}`)).not.to.include('@callee');
  });

  it('asks no cost of a callee that it has erased', () => {
    const { module, text } = load(heavy('callee', 'internal') + caller('f', '%r0'));
    runPipeline(asProgram(module, { cost: () => 1 }), 'inline(dce)');
    expect(text()).not.to.include('@callee');
  });

  it('cleans up only what the inlining touched, and merges that with equal code from before', () => {
    const text = optimise(
      `define internal i32 @callee(i32 %x) { %y = add i32 %x, 1  ret i32 %y }
      define i32 @f(i32 %a, i32 %b) {
        %dead = mul i32 %b, %b  %old = add i32 %a, 1  store i32 %old, ptr null
        %r = call i32 @callee(i32 %a)  ret i32 %r }`,
      'inline(early-cse)',
    );
    expect(text).to.include('%dead').and.include('ret i32 %old');
  });

  it("marks a callee's pad as a clean-up only if the caller's is one", () => {
    const cleanUpsWith = (clause) => {
      const { op, text } = load(`declare void @throws()
        define i8 @callee() personality ptr @throws {
          invoke void @throws() to label %n unwind label %u  n: ret i8 0  u: landingpad i8 catch ptr null  ret i8 1 }
        define i8 @f() personality ptr @throws {
          %r = invoke i8 @callee() to label %n unwind label %u  n: ret i8 %r  u: landingpad i8 ${clause}  ret i8 2 }`);
      inlineCall(op('r'));
      return text().match(/cleanup/g)?.length ?? 0;
    };
    expect(cleanUpsWith('cleanup')).to.equal(2);
    expect(cleanUpsWith('catch ptr null')).to.equal(0);
  });

  it('tries all the calls of a discardable function together', () => {
    const callers = caller('f', '%r0') + caller('g', '%r0');
    expect(callsIn(run(heavy('callee', '', 4) + callers))).to.equal(2);
    expect(callsIn(run(heavy('callee', 'internal', 4) + callers))).to.equal(0);
  });

  it('blames a clean-up pass that breaks the caller', () => {
    const { module, problems } = load(heavy('callee', 'internal') + caller('f', '%r0'));
    const { failures } = runPipeline(asProgram(module), inline(onEach('ret', (op) => op.erase())));
    expect(failures.map((each) => `${each.pass} ${each.unit}`)).to.eql(['planted @f']);
    expect(problems()).to.eql([]);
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
    expect(callsIn(run(callee + calling('g')))).to.equal(0);
    expect(callsIn(run(callee + calling('f')))).to.equal(1);
  });

  describe('in a caller that calls through a table', () => {
    const callsLeft = (slot, target) =>
      callsIn(
        run(`define internal i32 @callee(i32 %n) { %p = alloca ${slot}  store volatile i32 %n, ptr %p  ret i32 %n }
          @table = global ptr @${target}
          define void @above() { call void @f() noinline  ret void }
          define void @leaf() { ret void }
          define void @f() { call i32 @callee(i32 1)  %t = load ptr, ptr @table  call void %t()  ret void }`),
      );
    const large = 'i32, i32 257';

    it('sees recursion through other functions and globals', () => expect(callsLeft(large, 'above')).to.equal(1));
    it('allows a large frame where there is no recursion', () => expect(callsLeft(large, 'leaf')).to.equal(0));
    it('allows a frame of 1,024 bytes in a recursion', () => expect(callsLeft('[256 x i32]', 'above')).to.equal(0));
  });

  const SMALL = heavy('callee', 'internal', 1);

  it('leaves a noinline call', () => {
    expect(callsIn(run(SMALL + caller('f', '1').replace('(i32 1)', '(i32 1) noinline')))).to.equal(1);
  });

  it('leaves a call in an optnone function', () => {
    expect(callsIn(run(SMALL + caller('f', '1').replace(') {', ') noinline optnone {')))).to.equal(1);
  });

  it('erases no callee that is passed on', () => {
    expect(run(`${SMALL}${caller('f', '1')}@p = global ptr @callee`)).to.include('define internal i32 @callee');
  });

  const reasonsFor = (text, pipeline) => {
    const reasons = [];
    const settled = ({ pass, reason }) => pass === 'inline' && reasons.push(reason);
    const ir = load(text);
    const { changed } = runPipeline(asProgram(ir.module), pipeline, { observers: [{ settled }] });
    return { reasons, changed, text: ir.text(), problems: ir.problems() };
  };

  // The callee has 44 bytes, and the call is taken to save 14. Without a constant argument, a tenth of the limit applies.
  for (const [argument, least] of [
    ['1', 30],
    ['%r0', 300],
  ]) {
    it(`tries a call that passes ${argument} only from a limit of ${least} on`, () => {
      const attempts = (limit) =>
        reasonsFor(heavy('callee') + caller('f', argument), `inline<limit=${limit}>(dce)`).reasons;
      expect(attempts(least)).to.have.length(1);
      expect(attempts(least - 1)).to.eql([]);
    });
  }

  it('takes callees before their callers', () => {
    const top = 'define i32 @top(i32 %n) { %r = call i32 @f(i32 %n)  ret i32 %r }\n';
    const { reasons } = reasonsFor(top + caller('f', '1') + heavy('callee', 'internal'), 'inline(instsimplify)');
    expect(reasons.map((each) => each.split(':')[0])).to.eql(['a call of @callee', 'a call of @f']);
  });

  it('says whether it kept anything', () => {
    const text = heavy('callee') + caller('f', '1');
    expect(reasonsFor(text, 'inline(instsimplify)').changed).to.equal(true);
    expect(reasonsFor(text, 'inline(dce)').changed).to.equal(false);
  });

  it('breaks a chain of single calls where its code has been copied 32 times', () => {
    const link = (at) =>
      `define internal i32 @f${at + 1}(i32 %x) { %y = call i32 @f${at}(i32 %x)  %z = mul i32 %y, %x  ret i32 %z }\n`;
    const chain = Array.from({ length: 70 }, (_, at) => link(at)).join('');
    const text = run(`declare i32 @f0(i32)\n@top = global ptr @f70\n${chain}`);
    expect(text.match(/(?<=^define internal i32 )@f\d+/gm)).to.eql(['@f33', '@f66', '@f70']);
  });

  describe('in a caller with over 500 calls', () => {
    /** The calls of `@idle` are never inlined, and only crowd the caller. */
    const crowded = (callee, args, count = 501) =>
      reasonsFor(
        `${callee}define void @idle() noinline { ret void }\n` +
          caller('f', ...args).replace('{', `{ ${'call void @idle()\n'.repeat(count - args.length)}`),
        'inline(instsimplify,simplifycfg)',
      );

    const args = ['%r0', '1', '2', '3', '4'];

    it('judges each call apart, and makes one attempt for those that gain', () => {
      const { reasons, text, problems } = crowded(heavy('callee'), args);
      expect(reasons.map((each) => /apart|^4 calls/.exec(each)?.[0])).to.eql([...args.map(() => 'apart'), '4 calls']);
      expect(callsIn(text)).to.equal(1);
      expect(text.match(/^define/gm)).to.have.length(3);
      expect(problems).to.eql([]);
    });

    it('judges none apart at just 500', () => {
      expect(crowded(heavy('callee'), args, 500).reasons.join()).not.to.include('apart');
    });

    it('takes just the calls that gain if the others lose more than erasing the function saves', () => {
      const args = ['1', '%r0', ...Array.from({ length: 8 }, (_, at) => `%r${at + 2}`)];
      expect(callsIn(crowded(heavy('callee', 'internal', 4), args).text)).to.equal(9);
    });

    it('takes all the calls of a function if erasing it pays for them', () => {
      const callsLeft = (head, count) =>
        callsIn(
          crowded(
            heavy('callee', head, 4),
            Array.from({ length: count }, (_, at) => `%r${at}`),
          ).text,
        );
      expect(callsLeft('internal', 2)).to.equal(0);
      expect(callsLeft('', 2)).to.equal(2);
      expect(callsLeft('internal', 9)).to.equal(9);
    });
  });

  it('declines a site before a call that must stay in the entry block', () => {
    const { op } = load(`${heavy('callee')}declare void @llvm.localescape(...)
      define void @f() { %p = alloca i8  %r = call i32 @callee(i32 1)  call void (...) @llvm.localescape(ptr %p)  ret void }`);
    expect(whyNotInlinable(op('r'))).to.include('entry block');
  });

  it('declines a callee that semantic interposition lets the linker replace', () => {
    const flags = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}';
    const reasonWith = (head) => whyNotInlinable(load(heavy('callee', head) + caller('f', '1') + flags).op('r1'));
    expect(reasonWith('')).to.include('another definition');
    expect(reasonWith('dso_local')).to.equal(undefined);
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
      expect(inlineCall(op('r1'))).to.equal(false);
      expect(events).to.eql([]);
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
