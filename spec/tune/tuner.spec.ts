import { expect } from 'chai';
import { llvmVersionOf } from '../../lib/external/llvm-version.js';
import { runPipeline, runPipelineAsync } from '../../lib/index.js';
import { dce } from '../../lib/ir/passes/dce.js';
import { asProgram, findGlobal, parse, print } from '../../lib/llvm/index.js';
import { Limits } from '../../lib/tune/limits.js';
import { Inlining } from '../../lib/tune/moves/inlining.js';
import { Tuner } from '../../lib/tune/tuner.js';
import { standInTools } from '../support/stand-in-tools.js';
import { itWith, scratchFolder } from '../support/tools.js';

const writtenBy = (writer) => `!llvm.ident = !{!99}\n!99 = !{!"${writer}"}\n`;
const tunerFor = (text, llc = {}, opt = {}) => new Tuner(parse(text), { opt, llc });
const moveNames = (tuner) => tuner.moves.map(({ name }) => name);

describe('the version of a module', () => {
  const WRITERS = {
    'Debian clang version 14.0.6': 14,
    'Android (11349228, based on r487747e) clang version 17.0.2': 17,
    'rustc version 1.86.0 (05f9846f8 2025-03-31)': 19,
    'Apple clang version 15.0.0 (clang-1500.3.9.4)': undefined,
  };
  for (const [writer, version] of Object.entries(WRITERS))
    it(`is ${version} for ${writer}`, () => expect(llvmVersionOf(parse(writtenBy(writer)))).to.equal(version));
});

describe('the tools that tune takes', () => {
  const { script } = standInTools(scratchFolder());
  const BOTH = ['opt-14', 'llc-14', 'opt-22', 'llc-22'];
  const claiming = (version) => ({ path: script(`tool-${version}`, `echo "LLVM version ${version}.1.0"`) });

  itWith(BOTH, "are those of the module's version, and it says which", () => {
    expect(tunerFor(writtenBy('clang version 22.1.0')).toolset.summary).to.match(
      /^Using llc\S* and opt\S*, of LLVM 22, which wrote the module\.$/,
    );
    expect(tunerFor(writtenBy('clang version 14.0.6')).toolset.version).to.equal(14);
  });

  itWith(BOTH, "run none of LLVM's passes in a version where those have known faults", () => {
    expect(moveNames(tunerFor(writtenBy('clang version 14.0.6'))).join()).not.to.include('llvm:');
  });

  itWith(BOTH, 'run none of them for a compiler that may not read what they write', () => {
    expect(moveNames(tunerFor(writtenBy('Apple clang version 15.0.0'))).join()).not.to.include('llvm:');
  });

  it('are refused if none is of that version', () => {
    expect(() => tunerFor(writtenBy('clang version 3.9.1'))).to.throw(/LLVM 3 wrote the module.*--llc-path/);
  });

  it('are refused if they are of two versions', () => {
    expect(() => tunerFor('', claiming(20), claiming(21))).to.throw('name two of one version');
  });

  itWith(BOTH, 'change a convention only where LLVM 22 is known to compile the result', () => {
    const changesConventions = (...args) => moveNames(tunerFor(...args)).includes('convention');
    expect(changesConventions(writtenBy('clang version 22.1.0'))).to.equal(true);
    expect(changesConventions(writtenBy('clang version 21.1.0'), claiming(21))).to.equal(false);
    expect(changesConventions(writtenBy('clang version 14.0.6'), { path: 'llc-22' })).to.equal(false);
    expect(changesConventions('')).to.equal(false);
  });
});

describe('the functions that tune leaves alone', () => {
  const CASES = {
    'with assembly that defines a label': ['', 'call void asm "here: nop", ""()'],
    'in a section of their own': ['section ".ramfunc"', ''],
    'that call setjmp': ['', 'call i32 @setjmp(ptr null)'],
    'that compute on the x87': ['', '%x = fadd double 1.0, 2.0'],
  };
  const reasonFor = (properties, body) => {
    const module = parse(`target triple = "i686-pc-linux-gnu"  declare i32 @setjmp(ptr) returns_twice
      define void @f() ${properties} { ${body}  ret void }`);
    return new Limits(module).whyLeftAlone(findGlobal(module, 'f'));
  };
  for (const [title, parts] of Object.entries(CASES))
    it(`are those ${title}`, () => expect(reasonFor(...parts)).to.be.a('string'));

  it('are not those that compute with SSE', () => {
    expect(reasonFor('"target-features"="+sse,+sse2"', '%x = fadd double 1.0, 2.0')).to.equal(undefined);
  });
});

describe('the search that tune runs', () => {
  itWith(['opt-22', 'llc-22'], 'hears of an interruption when it has nothing to compile', async () => {
    const tuner = tunerFor('');
    const signal = AbortSignal.timeout(1);
    await runPipelineAsync(tuner.program, tuner.search({ seconds: 5, signal }, await tuner.size()));
    expect(signal.aborted).to.equal(true);
  });

  function inlined(kind, text) {
    const module = parse(text);
    runPipeline(asProgram(module), new Inlining(module, new Limits(module))[kind]('inline', dce).pipeline);
    return print(module);
  }

  for (const kind of ['allCalls', 'someCalls']) {
    it(`gives no handler to a call that saves most registers, when it inlines ${kind}`, () => {
      const text = (attributes) => `declare preserve_mostcc void @saver() ${attributes}
        define internal void @middle() { call preserve_mostcc void @saver()  ret void }
        define void @f() personality ptr @f {
          invoke void @middle() to label %on unwind label %pad
          pad: %e = landingpad i32 cleanup  ret void
          on: ret void }`;
      expect(inlined(kind, text(''))).to.include('invoke void @middle');
      expect(inlined(kind, text('nounwind'))).not.to.include('invoke void @middle');
    });
  }

  const called = ({ linkage = 'internal', caller = '', body = '', rest = '' } = {}) =>
    `${rest}\ndefine ${linkage} void @g() { ${body}  ret void }  define ${caller} void @f() { call void @g()  ret void }`;
  const KEPT = {
    'that another file may need': { linkage: 'linkonce_odr' },
    "for a caller that another file's copy may replace": { caller: 'linkonce_odr' },
    'that assembly names': { rest: 'define void @h() { call void asm "call g", ""()  ret void }' },
    'with a large frame': { body: '%s = alloca [4096 x i8]' },
  };
  it('inlines a local function away', () => expect(inlined('allCalls', called())).not.to.include('@g'));
  for (const [title, parts] of Object.entries(KEPT))
    it(`inlines away no function ${title}`, () =>
      expect(inlined('allCalls', called(parts))).to.include('call void @g'));
});
