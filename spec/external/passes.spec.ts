import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { llvm, llvmCombinator, MissingToolError, mlir, ToolError, toolPass } from '../../lib/external/index.js';
import { Answers, UNCHANGED } from '../../lib/external/passes/answers.js';
import { best, dce, ifCheaper, PipelineError, revert, runPipelineAsync, Tracker } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import * as mlirDialect from '../../lib/mlir/index.js';
import { standInTools } from '../support/stand-in-tools.js';
import { canonical, canonicalMlir, compile, itWith, output, scratchFolder, SHAPES } from '../support/tools.js';

const OPT = 'opt-22';
const MLIR_OPT = 'mlir-opt-22';
const INSTCOMBINE = 'instcombine<no-verify-fixpoint>';
const shapes = readFileSync(SHAPES, 'utf8');
const foldable = (name, constant = 0) =>
  `define i32 @${name}(i32 %x) {\n  %a = add i32 %x, ${constant}\n  %b = sub i32 %a, ${constant}\n  ret i32 %b\n}\n`;
const isFolded = (text, name) => text.includes(`@${name}(i32 %x) {\n  ret i32 %x`);
const byOpt = (text, passes) => output(OPT, ['-S', `-passes=${passes}`], { input: text });

async function run(text, pipeline, dialect = { asProgram, parse, print }) {
  const module = dialect.parse(text);
  const changes = [];
  module.context.changes$.subscribe((change) => changes.push(change));
  const { failures } = await runPipelineAsync(dialect.asProgram(module), pipeline);
  return { text: dialect.print(module), failures, changes };
}

describe('llvm()', () => {
  const folder = scratchFolder();
  const { around } = standInTools(folder);

  itWith(OPT, 'runs on functions exactly if all its passes do', () => {
    const scopes = ['gvn', 'licm', 'function(sroa), function(dce)', 'function(dce),globaldce', 'inline'].map(
      (passes) => llvm(passes).scope ?? 'unit',
    );
    expect(scopes).to.eql(['unit', 'unit', 'unit', 'root', 'root']);
  });

  itWith(OPT, "refuses a misspelt pass in LLVM's words, and shows pass text to no shell", () => {
    expect(() => llvm('gvnn')).to.throw(PipelineError, "unknown pass name 'gvnn'");
    expect(() => llvm('$(echo gvn)')).to.throw(PipelineError, "unknown pipeline name '$'");
    expect(() => llvm(' ')).to.throw(PipelineError, 'needs some');
    expect(() => llvm('gvn', { path: folder.path('none') })).to.throw(MissingToolError, 'is not a program');
    expect(() => llvm('gvn', { jobs: 0 })).to.throw(RangeError);
  });

  for (const passes of ['default<O2>', `sroa,${INSTCOMBINE},gvn`]) {
    itWith(OPT, `gives what opt gives for ${passes}, and takes it back`, async () => {
      const module = parse(shapes);
      const before = print(module);
      const program = asProgram(module, { passes: [llvmCombinator()] });
      await runPipelineAsync(program, `llvm(${passes})`);
      expect(canonical(print(module))).to.equal(canonical(byOpt(shapes, passes)));
      while (Tracker.of(module.context).undo());
      expect(print(module)).to.equal(before);
    });
  }

  itWith([OPT, 'clang-22'], 'keeps debug information, and changes nothing the second time', async () => {
    const source = compile('static int g(int x) { int y = x; return y + 1; } int f(int n) { return g(n) * 2; }', '-g');
    const once = await run(source, llvm('sroa'));
    expect(canonical(once.text)).to.equal(canonical(byOpt(source, 'sroa')));
    expect((await run(once.text, llvm('sroa'))).changes).to.eql([]);
  });

  itWith(OPT, 'decides for each function, with one process for each step, and none for a known state', async () => {
    const { path, runs } = around(OPT);
    const grows = 'define i32 @grows(i32 %x) {\n  %a = add i32 %x, 1\n  br label %b\n\nb:\n  ret i32 %a\n}\n';
    const [fold, spill] = ['instsimplify', 'reg2mem'].map((passes) => llvm(passes, { path, jobs: 1 }));
    const choice = best(spill, fold, dce);
    const { text } = await run(foldable('f') + grows + foldable('g'), [revert(choice), ifCheaper(spill), choice]);
    expect([isFolded(text, 'f'), isFolded(text, 'g'), text.includes(grows)]).to.eql([true, true, true]);
    expect(runs()).to.equal(2);
  });

  itWith(OPT, 'foresees the states that its own results lead to, new metadata included', async () => {
    const { path, runs } = around(OPT);
    const hinted = (name) => `define i1 @${name}(i1 %c) {
      %e = call i1 @llvm.expect.i1(i1 %c, i1 true)
      br i1 %e, label %a, label %b
      a: ret i1 true
      b: ret i1 false }\n`;
    const steps = ['lower-expect', 'dce'].map((passes) => llvm(passes, { path, jobs: 1 }));
    const { text } = await run(['f', 'g', 'h'].map(hinted).join(''), ifCheaper(steps));
    expect(runs()).to.equal(2);
    expect(text).to.include('define i1 @h');
  });

  itWith(OPT, 'asks again once something that the function reads has changed', async () => {
    const module = parse('@g = global i32 7\ndefine i32 @f() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}');
    const step = llvm('instsimplify');
    await runPipelineAsync(asProgram(module), step);
    expect(print(module)).to.include('ret i32 %v');
    module.regions[0].first.first.setAttribute('constant', true);
    await runPipelineAsync(asProgram(module), step);
    expect(print(module)).to.include('ret i32 7');
  });

  itWith(OPT, 'shows the tool the globals as they are, such as a table of functions', async () => {
    const source = `@table = internal constant [1 x ptr] [ptr @g]
      define internal void @g() { ret void }
      define void @f() { %p = load ptr, ptr @table  call void %p()  ret void }`;
    expect((await run(source, llvm('instsimplify', { jobs: 2 }))).text).to.include('call void @g()');
  });

  itWith(OPT, 'gives the same for any number of jobs, when passes add and edit globals', async () => {
    const printing = (name, text) => `@${name}.text = private constant [3 x i8] c"${text}\\0A\\00"
      define void @${name}() { call i32 (ptr, ...) @printf(ptr @${name}.text)  ret void }\n`;
    const source = `target triple = "x86_64-unknown-linux-gnu"
      @v = internal global [4 x i32] zeroinitializer, align 4
      declare i32 @printf(ptr, ...)
      declare i32 @puts(ptr)
      ${printing('a', 'x').replace('[3 x i8] c"x', '[4 x i8] c"xx')}
      define <4 x i32> @wide() { %x = load <4 x i32>, ptr @v, align 4  ret <4 x i32> %x }
      ${printing('b', 'y').replace('[3 x i8] c"y', '[4 x i8] c"yy')}
      define i32 @narrow() { %x = load i32, ptr @v, align 4  ret i32 %x }
      define void @c(ptr %p) { call i32 @puts(ptr %p)  ret void }`;
    const passes = `${INSTCOMBINE},infer-alignment`;
    const together = await run(source, llvm(passes, { jobs: 1 }));
    expect(together.text).to.include('@puts(ptr nonnull dereferenceable(1) @str.b)').and.include('c"yy\\00"');
    expect(together.text).to.include('zeroinitializer, align 16');
    const alone = { ...llvm(passes), prefetch: undefined };
    for (const step of [llvm(passes, { jobs: 3 }), alone])
      expect((await run(source, step)).text).to.equal(together.text);
  });

  itWith(OPT, 'does not halve a batch when the tool refuses the module itself', async () => {
    const { path, runs } = around(OPT, 'case "$input" in *@refused*) exit 1;; esac');
    const source = `module asm "@refused"\n${[...'abcdef'].map((name) => foldable(name)).join('')}`;
    expect((await run(source, llvm('dce', { path, jobs: 1 }))).failures).to.have.length(6);
    expect(runs()).to.equal(2);
  });

  itWith(OPT, 'serves the callers of a function whose mere head the tool fails on', async () => {
    const { path } = around(OPT, `case "$input" in *'define i32 @bad'*) exit 7;; esac`);
    const caller = foldable('caller').replace('  ret', '  call i32 @bad(i32 0)\n  ret');
    const { text, failures } = await run(caller + foldable('bad'), llvm('instsimplify', { path }));
    expect(failures.map(({ unit }) => unit)).to.eql(['@bad']);
    expect(text).to.include('call i32 @bad(i32 0)\n  ret i32 %x');
  });

  itWith(OPT, "passes on each of the tool's warnings once", async () => {
    const { path } = around(OPT, 'echo "warning: odd" >&2');
    const warnings = [];
    const step = llvm('instsimplify', { path, onWarning: (message) => warnings.push(message) });
    await run(foldable('f') + foldable('g'), { ...step, prefetch: undefined });
    expect(warnings).to.eql(['opt-22-wrapper: warning: odd']);
  });

  const FAULTS = {
    'crashes on its body': ['*4242*', 'echo "the cause" >&2; kill -SEGV $$', 'crashed with SIGSEGV: the cause'],
    'crashes on its head': ["*'define i32 @bad'*", 'echo "the cause" >&2; exit 7', 'exited 7: the cause'],
    'prints nonsense': ['*4242*', 'echo nonsense; exit', 'cannot be read: <output>:1:1'],
    'prints nothing': ['*4242*', 'exit', 'printed nothing'],
  };
  for (const [what, [pattern, action, message]] of Object.entries(FAULTS)) {
    itWith(OPT, `fails only for the one function when the tool ${what}`, async () => {
      const { path } = around(OPT, `case "$input" in ${pattern}) ${action};; esac`);
      const step = llvm('instsimplify', { path, jobs: 1 });
      const { text, failures } = await run(foldable('good') + foldable('bad', 4242), step);
      expect(failures.map(({ unit }) => unit)).to.eql(['@bad']);
      expect(failures[0].error).to.be.instanceOf(ToolError);
      expect(failures[0].cause).to.include(message);
      expect([isFolded(text, 'good'), text.includes(foldable('bad', 4242))]).to.eql([true, true]);
    });
  }
});
