import { expect } from 'chai';
import * as fc from 'fast-check';
import { llvm, machineCode, mlir } from '../../lib/external/index.js';
import { Parts } from '../../lib/external/passes/parts.js';
import { applyEdits, editScript } from '../../lib/fuzz/index.js';
import { EditError, revert, runPipeline, runPipelineAsync, Tracker } from '../../lib/index.js';
import { defineIndex } from '../../lib/ir/analysis/cache.js';
import { asProgram, findGlobal, globaldce, parse, print, reconcile, verify } from '../../lib/llvm/index.js';
import { llvmOutline } from '../../lib/llvm/outline.js';
import * as mlirDialect from '../../lib/mlir/index.js';
import { mlirOutline } from '../../lib/mlir/outline.js';
import { standInTools } from '../support/stand-in-tools.js';
import { canonical, canonicalMlir, itWith, scratchFolder } from '../support/tools.js';

const RUNS = Number(process.env.REMEMBERING_RUNS ?? 6);
const COMBINE = 'instcombine<no-verify-fixpoint>,simplifycfg<switch-to-lookup>';

/** All that a pass or llc can see of a function's module, with some values for each. */
const CHOICES = {
  layout: ['e-m:e-i64:64-n8:16:32:64', 'e-m:e-i64:32-n8:16:32:64'],
  field: ['i32', '[40 x i32]'],
  first: ['', '@0 = internal constant i32 9'],
  number: ['11', '1200'],
  kind: ['constant', 'global'],
  visibility: ['', 'hidden'],
  entry: ['@callee', '@other'],
  aliasee: ['@fixed', '@loose'],
  effects: ['', 'nounwind willreturn memory(none)'],
  linkage: ['internal', 'weak'],
  puts: ['', 'declare i32 @puts(ptr)', 'declare fastcc i32 @puts(ptr)', '@puts = global i32 0'],
  range: ['i32 5, i32 6', 'i32 0, i32 99'],
  pic: ['0', '2'],
};

function moduleText({ layout, field, first, number, kind, visibility, entry, aliasee, ...rest }) {
  const unnamed = first === '' ? '@0' : '@1';
  return `target datalayout = "${layout}"
    target triple = "x86_64-unknown-linux-gnu"
    %Inner = type { ${field} }
    %S = type { %Inner, i64 }
    ${first}
    ${unnamed} = internal ${kind} i32 ${number}
    @outside = external ${visibility} global i32
    @fixed = constant i32 ${number}
    @loose = global i32 3
    @alias = internal alias i32, ptr ${aliasee}
    @table = internal constant [1 x ptr] [ptr ${entry}]
    @tables = internal constant ptr @table
    @line = private constant [3 x i8] c"a\\0A\\00"
    ${rest.puts}
    declare i32 @printf(ptr, ...)
    declare i32 @other() ${rest.effects}
    define ${rest.linkage} i32 @callee() { ret i32 1 }
    define ptr @field(ptr %p) { %q = getelementptr %S, ptr %p, i64 0, i32 1  ret ptr %q }
    define i32 @loads() {
      %a = load i32, ptr ${unnamed}  %b = load i32, ptr @outside, !range !1  %c = load i32, ptr @alias
      %d = add i32 %a, %b  %e = add i32 %d, %c  %f = add i32 %e, 0  ret i32 %f }
    define void @dispatch() { %t = load ptr, ptr @tables  %f = load ptr, ptr %t  call i32 %f()  call i32 @other()  ret void }
    define void @prints() { call i32 (ptr, ...) @printf(ptr @line)  ret void }
    define i32 @chooses(i32 %x) {
      switch i32 %x, label %d [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
      a: br label %d  b: br label %d  c: br label %d
      d: %r = phi i32 [ 1, %0 ], [ ${number}, %a ], [ 7, %b ], [ 400, %c ]  ret i32 %r }
    !llvm.module.flags = !{!0}
    !0 = !{i32 8, !"PIC Level", i32 ${rest.pic}}
    !1 = !{${rest.range}}`;
}

const FIRST_CHOICES = Object.fromEntries(Object.entries(CHOICES).map(([name, values]) => [name, values[0]]));
const choice = fc.constantFrom(...Object.entries(CHOICES).flatMap(([name, values]) => values.map((v) => [name, v])));
const action = fc.oneof(
  { weight: 5, arbitrary: fc.record({ kind: fc.constant('reconcile'), choice }) },
  fc.record({ kind: fc.constant('reconcile one'), choice, name: fc.constantFrom('loads', 'chooses', 'prints') }),
  fc.record({ kind: fc.constant('edit'), script: editScript() }),
  fc.constantFrom({ kind: 'revert' }, { kind: 'globaldce' }, { kind: 'pass' }),
);

/** Takes a module through the actions, and awaits `check` in the first state and after each. */
async function walk(actions, check, pass) {
  const module = parse(moduleText(FIRST_CHOICES));
  const tracker = Tracker.of(module.context);
  const choices = { ...FIRST_CHOICES };
  const checkpoints = [];
  await check(module);
  for (const { kind, choice, name, script } of actions) {
    if (choice) choices[choice[0]] = choice[1];
    if (kind === 'revert') checkpoints.pop()?.revert();
    else checkpoints.push(tracker.checkpoint());
    if (kind === 'reconcile') reconcile(module, moduleText(choices));
    if (kind === 'reconcile one') reconcileIfItFits(findGlobal(module, name), moduleText(choices));
    if (kind === 'edit') applyEdits(module, script, { keepValid: verify });
    if (kind === 'globaldce') runPipeline(asProgram(module), 'globaldce');
    if (kind === 'pass' && pass) await runPipelineAsync(asProgram(module), pass);
    await check(module);
  }
}

function reconcileIfItFits(fn, text) {
  try {
    if (fn?.name === 'function') reconcile(fn, text);
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
  }
}

/** What an outside pass makes of a module, which is left as it was. */
async function resultOf(pass, module, dialect = { asProgram, print }) {
  const checkpoint = Tracker.of(module.context).checkpoint();
  await runPipelineAsync(dialect.asProgram(module), pass);
  const text = dialect.print(module);
  checkpoint.revert();
  return text;
}

const unitsOf = (module) => [...asProgram(module).units()];
const holdsFor = (numRuns, body) =>
  fc.assert(fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 8 }), body), { numRuns });

describe('a remembered answer', () => {
  const { around } = standInTools(scratchFolder());

  it('has a key that is another whenever the text that opt is shown is', () =>
    holdsFor(10 * RUNS, async (actions) => {
      const shownByKey = new Map();
      let parts;
      await walk(actions, (module) => {
        parts ??= defineIndex(() => new Parts(llvmOutline))(module.context);
        for (const fn of unitsOf(module)) {
          const { key } = parts.questionFor(fn);
          // The order of the members is all that the key leaves out.
          const lines = llvmOutline
            .print(module, parts.shownFor(module, [fn], []), [fn], 'stub')
            .replace(/[!#]\d+/g, '')
            .split('\n');
          if (!shownByKey.has(key)) shownByKey.set(key, lines.sort());
          expect(lines.sort()).to.eql(shownByKey.get(key));
        }
      });
    }));

  itWith('opt-22', 'of an outside pass is what a new one gives, after edits, reverts and reconciles', () =>
    holdsFor(RUNS, async (actions) => {
      const pass = llvm(COMBINE);
      const check = async (module) => {
        const fresh = await resultOf(llvm(COMBINE), parse(print(module)));
        expect(canonical(await resultOf(pass, module))).to.equal(canonical(fresh));
      };
      await walk(actions, check, pass);
    }),
  );

  itWith(['opt-22', 'llc-22'], 'of a cost is what a new cost gives, likewise', () =>
    holdsFor(RUNS, async (actions) => {
      let cost;
      const check = async (module) => {
        cost ??= machineCode(module);
        const copy = parse(print(module));
        const fresh = await machineCode(copy).costs(unitsOf(copy));
        expect(await cost.costs(unitsOf(module))).to.eql(fresh);
      };
      await walk(actions, check, llvm(COMBINE));
    }),
  );

  for (const [name, values] of Object.entries(CHOICES).filter(([name]) => !/visibility|pic|linkage/.test(name))) {
    itWith('opt-22', `gives way to a new one when the module's ${name} has changed`, async () => {
      const module = parse(moduleText(FIRST_CHOICES));
      const pass = llvm(COMBINE);
      await runPipelineAsync(asProgram(module), revert(pass));
      for (const value of values.slice(1)) {
        const text = moduleText({ ...FIRST_CHOICES, [name]: value });
        reconcile(module, text);
        expect(canonical(await resultOf(pass, module))).to.equal(canonical(await resultOf(llvm(COMBINE), parse(text))));
      }
    });
  }

  itWith('opt-22', 'follows an unnamed global whose number has changed, with no new process', async () => {
    const { path, runs } = around('opt-22');
    const module = parse(`@0 = internal global i32 10  @1 = internal global i32 11  @2 = internal global i32 12
      define i32 @f() { %v = load i32, ptr @1  %w = add i32 %v, 0  ret i32 %w }
      define ptr @g() { ret ptr @2 }`);
    const pass = llvm('instsimplify', { path });
    await runPipelineAsync(asProgram(module), [revert(pass), globaldce, pass]);
    expect(print(module))
      .to.include('@0 = internal global i32 11')
      .and.include('load i32, ptr @0, align 4\n  ret i32 %v');
    expect(runs()).to.equal(1);
  });

  itWith('opt-22', 'still holds for the other functions once the first has declared a library function', async () => {
    const { path, runs } = around('opt-22');
    const printer = (name) => `define void @${name}() { call i32 (ptr, ...) @printf(ptr @line)  ret void }\n`;
    const module = parse(`target triple = "x86_64-unknown-linux-gnu"  declare i32 @printf(ptr, ...)
      @line = private constant [4 x i8] c"ab\\0A\\00"  ${[...'fgh'].map(printer).join('')}`);
    await runPipelineAsync(asProgram(module), llvm(COMBINE, { path }));
    expect(print(module).match(/call i32 @puts/g)).to.have.length(3);
    expect(runs()).to.equal(1);
  });

  itWith(
    'mlir-opt-22',
    'of an outside pass on MLIR gives way when a constant, or what an alias means, has changed',
    async () => {
      const text = (number, addend) =>
        canonicalMlir(`#map = affine_map<(d0) -> (d0 + ${addend})>
        memref.global "private" constant @table : memref<2xi32> = dense<${number}>
        func.func @f(%x: index) -> (index, i32) {
          %c = arith.constant 1 : index
          %i = affine.apply #map(%c)
          %t = memref.get_global @table : memref<2xi32>
          %v = memref.load %t[%c] : memref<2xi32>
          return %i, %v : index, i32 }`);
      const module = mlirDialect.parse(text(1, 1));
      const pass = mlir('func.func(canonicalize)');
      for (const source of [text(1, 1), text(1, 5), text(7, 5)]) {
        mlirDialect.reconcile(module, source);
        const fresh = await resultOf(mlir('func.func(canonicalize)'), mlirDialect.parse(source), mlirDialect);
        expect(await resultOf(pass, module, mlirDialect)).to.equal(fresh);
      }
    },
  );
});

describe('the parts that a tool is shown', () => {
  const times = (count, line) => Array.from({ length: count }, (_, index) => line(index));

  /** How many heads are described to give the key of each function, each after an edit of the one before. */
  function headsDescribed(module, outline, functions, edit) {
    let count = 0;
    const head = (member) => {
      count++;
      return outline.head(member);
    };
    const parts = defineIndex(() => new Parts({ ...outline, head }))(module.context);
    for (const fn of functions) {
      parts.questionFor(fn);
      edit(fn.regions[0].first.first);
    }
    return count;
  }

  it('are described about once each, though all functions share one table of them', () => {
    const module = parse(`@table = constant [100 x ptr] [${times(100, (i) => `ptr @f${i}`)}]
      ${times(100, (i) => `define ptr @f${i}() { %p = getelementptr i8, ptr @table, i64 1  ret ptr %p }`).join('\n')}`);
    const edit = (op) => op.setAttribute('inbounds', true);
    expect(headsDescribed(module, llvmOutline, unitsOf(module), edit)).to.be.below(210);
  });

  it('are described about once each in MLIR too', () => {
    const fn = (i) => `"func.func"() <{function_type = () -> (), sym_name = "f${i}"}> ({
      "t.use"() {a = @table} : () -> ()  "func.return"() : () -> () }) : () -> ()`;
    const table = `"t.table"() {sym_name = "table", of = [${times(100, (i) => `@f${i}`)}]} : () -> ()`;
    const module = mlirDialect.parse([table, ...times(100, fn)].join('\n'));
    const functions = [...mlirDialect.asProgram(module).units()];
    expect(headsDescribed(module, mlirOutline, functions, (op) => op.setAttribute('b', '1'))).to.be.below(210);
  });
});
