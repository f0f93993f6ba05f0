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
const folded = (name) => `@${name}(i32 %x) {\n  ret i32 %x`;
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

  const SCOPES = {
    gvn: 'unit',
    licm: 'unit',
    'function(sroa), function(dce)': 'unit',
    'function(dce),globaldce': 'root',
    inline: 'root',
  };
  for (const [passes, scope] of Object.entries(SCOPES))
    itWith(OPT, `runs ${passes} on a ${scope}`, () => expect(llvm(passes).scope ?? 'unit').to.equal(scope));

  const REFUSED = {
    "a misspelt pass, in LLVM's words": [() => llvm('gvnn'), PipelineError, "unknown pass name 'gvnn'"],
    'text that only a shell would expand': [() => llvm('$(echo gvn)'), PipelineError, "unknown pipeline name '$'"],
    'no passes': [() => llvm(' '), PipelineError, 'needs some'],
    'a missing opt': [() => llvm('gvn', { path: folder.path('none') }), MissingToolError, 'is not a program'],
    'no jobs': [() => llvm('gvn', { jobs: 0 }), RangeError, 'jobs must be'],
  };
  for (const [what, [create, type, message]] of Object.entries(REFUSED))
    itWith(OPT, `refuses ${what}`, () => expect(create).to.throw(type, message));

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

  itWith(
    OPT,
    'decides for each function, with one process for each outside pass, and none for a known state',
    async () => {
      const { path, runs } = around(OPT);
      const grows = 'define i32 @grows(i32 %x) {\n  %a = add i32 %x, 1\n  br label %b\n\nb:\n  ret i32 %a\n}\n';
      const [fold, spill] = ['instsimplify', 'reg2mem'].map((passes) => llvm(passes, { path, jobs: 1 }));
      const choice = best(spill, fold, dce);
      const { text } = await run(foldable('f') + grows + foldable('g'), [revert(choice), ifCheaper(spill), choice]);
      expect(text).to.include(folded('f')).and.include(folded('g')).and.include(grows);
      expect(runs()).to.equal(2);
    },
  );

  itWith(OPT, 'foresees the states that its own results lead to, new metadata included', async () => {
    const { path, runs } = around(OPT);
    const hinted = (name) => `define i1 @${name}(i1 %c) {
      %e = call i1 @llvm.expect.i1(i1 %c, i1 true)
      br i1 %e, label %a, label %b
      a: ret i1 true
      b: ret i1 false }\n`;
    const pipeline = ['lower-expect', 'dce'].map((passes) => llvm(passes, { path, jobs: 1 }));
    const { text } = await run(['f', 'g', 'h'].map(hinted).join(''), ifCheaper(pipeline));
    expect(runs()).to.equal(2);
    expect(text).to.include('define i1 @h');
  });

  itWith(OPT, 'asks again once something that the function reads has changed', async () => {
    const module = parse('@g = global i32 7\ndefine i32 @f() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}');
    const pass = llvm('instsimplify');
    await runPipelineAsync(asProgram(module), pass);
    expect(print(module)).to.include('ret i32 %v');
    module.regions[0].first.first.setAttribute('constant', true);
    await runPipelineAsync(asProgram(module), pass);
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
    for (const pass of [llvm(passes, { jobs: 3 }), alone])
      expect((await run(source, pass)).text).to.equal(together.text);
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
    const pass = llvm('instsimplify', { path, onWarning: (message) => warnings.push(message) });
    await run(foldable('f') + foldable('g'), { ...pass, prefetch: undefined });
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
      const pass = llvm('instsimplify', { path, jobs: 1 });
      const { text, failures } = await run(foldable('good') + foldable('bad', 4242), pass);
      expect(failures.map(({ unit }) => unit)).to.eql(['@bad']);
      expect(failures[0].error).to.be.instanceOf(ToolError);
      expect(failures[0].cause).to.include(message);
      expect(text).to.include(folded('good')).and.include(foldable('bad', 4242));
    });
  }
});

describe('the answers that are remembered', () => {
  it('let go of the outputs that were used least recently, and of nothing else', () => {
    const memory = new Answers().memoryOf({});
    memory.set('same', UNCHANGED);
    for (let key = 0; key < 100; key++) memory.set(`${key}`, { module: key, size: 2 ** 30 });
    expect(memory.get('same')).to.equal(UNCHANGED);
    expect(memory.get('0')).to.equal(undefined);
    expect(memory.get('99').module).to.equal(99);
  });
});

describe('mlir()', () => {
  const twice = (name) => `func.func @${name}(%x: i32) -> i32 {
    %a = arith.addi %x, %x : i32
    %b = arith.addi %x, %x : i32
    %c = arith.muli %a, %b : i32
    return %c : i32 }\n`;

  for (const [passes, scope] of Object.entries({
    'canonicalize,cse': 'root',
    'builtin.module(func.func(cse))': 'unit',
  })) {
    itWith(MLIR_OPT, `gives what mlir-opt gives for ${passes}, on a ${scope}`, async () => {
      const source = canonicalMlir(twice('f') + twice('g'));
      const pass = mlir(passes);
      const { text } = await run(source, pass, mlirDialect);
      expect(pass.scope ?? 'unit').to.equal(scope);
      expect(canonicalMlir(text)).to.equal(canonicalMlir(output(MLIR_OPT, ['--cse'], { input: source })));
    });
  }

  itWith(MLIR_OPT, 'keeps the locations that there are, and adds none', async () => {
    const source = canonicalMlir(twice('f')).replace(/"arith.muli".*/, '$& loc("f.c":3:4)');
    const { text } = await run(source, mlir('cse'), mlirDialect);
    expect(text.match(/arith.addi/g)).to.have.length(1);
    expect(text).to.include('"f.c":3:4').and.not.include('stdin');
  });

  itWith(MLIR_OPT, 'nests a function pass', () => {
    expect(mlir('affine-scalrep').scope).to.equal(undefined);
  });

  itWith(MLIR_OPT, 'refuses a misspelt pass', () => {
    expect(() => mlir('csee')).to.throw(PipelineError, "'csee' does not refer to a registered pass");
  });
});

describe('toolPass()', () => {
  it('ends a command that hangs', async () => {
    const { failures } = await run(foldable('f'), toolPass('idle', 'sleep 100', { timeoutSeconds: 0.05 }));
    expect(failures[0].cause).to.equal("ToolError: 'sleep 100' took over 0.05 s");
  });

  it('makes one edit for one changed word', async () => {
    const { text, changes } = await run(foldable('f', 1) + foldable('g', 2), toolPass('bump', "sed 's/%x, 2/%x, 3/'"));
    expect(text).to.include('add i32 %x, 3');
    expect(changes).to.have.length(1);
  });

  it('rolls back a command that prints nothing or invalid IR', async () => {
    const { text, failures } = await run(foldable('f'), [
      toolPass('mute', 'true'),
      toolPass('loop', "sed 's/i32 %x, 0/i32 %b, 0/'"),
    ]);
    expect(failures.map(({ kind }) => kind)).to.eql(['threw', 'invalid']);
    expect(text).to.equal(foldable('f'));
  });

  it('refuses a command that is missing', () => {
    expect(() => toolPass('mine', 'no-such-program -S')).to.throw(
      MissingToolError,
      "'no-such-program' is not a program",
    );
  });
});
