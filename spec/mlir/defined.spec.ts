import { expect } from 'chai';
import * as fc from 'fast-check';
import { dialectModule, dialectPassProperties } from '../../lib/fuzz/index.js';
import { checked, InsertionPoint, rewrite, runPipeline, Tracker, Visitor } from '../../lib/index.js';
import {
  asProgram,
  defineDialect,
  inlineCall,
  listOf,
  oneOf,
  operation,
  print,
  valueType,
  verify,
} from '../../lib/mlir/index.js';
import { canonicalMlir, cli, itWith, projectPath, scratchFolder } from '../support/tools.js';
import { bool, int, toy, TOY_PROGRAM } from '../support/toy.js';

const count = (module, name) => [...module.walk()].filter((op) => op.name === `toy.${name}`).length;

function startFunction(dialect, parameters, results = []) {
  const module = dialect.parse('');
  const { body } = dialect.at(InsertionPoint.atEnd(module.regions[0].first)).func({ name: 'f', parameters, results });
  return { module, build: dialect.at(InsertionPoint.atEnd(body)), parameters: body.arguments };
}

describe('a defined dialect', () => {
  it('is run, with its calls, regions, jumps and effects', () => {
    expect(toy.interpret(toy.parse(TOY_PROGRAM), 'main', [4])).to.deep.include({
      kind: 'returned',
      results: [81],
      effects: [[3]],
    });
    expect(toy.interpret(toy.parse(TOY_PROGRAM), 'main', [1000], 50).kind).to.equal('step-limit');
  });

  it('is folded, inlined and cleaned up, and that can be taken back', () => {
    const module = toy.parse(TOY_PROGRAM);
    const [before, checkpoint] = [print(module), Tracker.of(module.context).checkpoint()];
    expect(runPipeline(asProgram(module), 'inline,fold-constants,early-cse,dce').failures).to.eql([]);
    expect(['call', 'add', 'shift', 'print'].map((name) => count(module, name))).to.eql([0, 0, 0, 1]);
    expect(toy.interpret(module, 'main', [4]).results).to.eql([81]);
    checkpoint.revert();
    expect(print(module)).to.equal(before);
  });

  it('leaves a call of a function by itself, and a division that may go wrong', () => {
    const { module, build, parameters } = startFunction(toy, [int], [int]);
    const zero = build.const({ value: 0 }).result;
    build.div({ left: zero, right: zero });
    const call = build.call({ callee: 'f', arguments: parameters });
    build.return({ values: call.results });
    expect(inlineCall(call.op)).to.equal(false);
    runPipeline(asProgram(module), 'fold-constants,dce');
    expect(toy.interpret(module, 'f', [1])).to.include({ kind: 'refused', reason: 'by zero' });
  });

  it('gives views to the cases of a visitor', () => {
    const seen = [];
    new Visitor(toy.cases({ shift: ({ by }) => void seen.push(by), call: ({ callee }) => void seen.push(callee) })).run(
      toy.parse(TOY_PROGRAM),
    );
    expect(seen).to.eql([1, 'times']);
  });

  it('has builders that refuse a wrong field, and then insert nothing', () => {
    const { module, build, parameters } = startFunction(toy, [int, bool]);
    const before = print(module);
    expect(() => build.add({ left: parameters[0], right: parameters[1] })).to.throw(/right.*i32/);
    expect(() => build.shift({ value: parameters[0], by: '1' })).to.throw(/by.*number/);
    expect(() => build.add({ left: parameters[0], rihgt: parameters[0] })).to.throw('rihgt');
    expect(print(module)).to.equal(before);
  });

  for (const [from, to, message] of [
    ['{by = 1}', '{by = 40}', 'it shifts too far'],
    ['{by = 1}', '{by = "one"}', 'by'],
    ['"toy.add"(%one, %two) : (i32, i32)', '"toy.add"(%one) : (i32)', 'operands'],
    ['"toy.add"', '"toy.plus"', 'toy.plus'],
    ['@times', '@gone', '@gone'],
    ['"toy.yield"(%next) : (i32)', '"toy.yield"() : ()', 'yield'],
    ['"toy.return"(%result) : (i32)', '"toy.return"() : ()', 'return'],
    ['"toy.jump"(%power)[^done] : (i32)', '"toy.jump"()[^done] : ()', 'toy.jump'],
  ]) {
    it(`has a verifier that finds ${to}`, () => {
      const problems = verify(toy.parse(TOY_PROGRAM.replace(from, to)));
      expect(problems.map((each) => each.message).join('\n')).to.include(message);
    });
  }

  it('has a wrong change taken back by checked', () => {
    const module = toy.parse(TOY_PROGRAM);
    const mulIsLeft = { name: 'wrong', run: (fn) => rewrite(fn, [(op) => toy.view.mul(op)?.left]) };
    const { failures } = runPipeline(asProgram(module), checked(mulIsLeft));
    expect([failures.map(({ kind }) => kind), count(module, 'mul')]).to.eql([['wrong'], 1]);
  });

  it('has random programs, which verify and read back as they are', async () => {
    const property = fc.property(dialectModule(toy), (text) => {
      const module = toy.parse(text);
      expect([verify(module), print(module)]).to.eql([[], text]);
    });
    await fc.assert(property);
  });

  for (const [name, property] of Object.entries(dialectPassProperties(toy, 'inline,fold-constants,early-cse,dce')))
    it(`has passes of which ${name} holds`, () => fc.assert(property, { numRuns: 40 }));

  describe('with attributes of each kind', () => {
    const attributes = {
      float: 'number',
      big: 'bigint',
      flag: 'boolean',
      text: 'string',
      mode: oneOf('up', 'down'),
      grid: listOf(listOf('number')),
    };
    const notes = defineDialect('notes', { func: 'function', return: 'return', note: operation({ attributes }) });
    const values = fc.record({
      float: fc.double(),
      big: fc.bigInt(),
      flag: fc.boolean(),
      text: fc.string({ unit: 'grapheme' }),
      mode: fc.constantFrom('up', 'down'),
      grid: fc.array(fc.array(fc.integer())),
    });

    function expectKept(all, through) {
      const { module, build } = startFunction(notes, []);
      for (const fields of all) build.note(fields);
      build.return({ values: [] });
      const views = [...notes.parse(through(print(module))).walk()].flatMap((op) => notes.view.note(op) ?? []);
      for (const [at, fields] of all.entries()) expect(views[at]).to.deep.include({ ...fields });
    }

    it('reads what it prints', () => fc.assert(fc.property(values, (fields) => expectKept([fields], (text) => text))));
    itWith('mlir-opt-22', 'reads what mlir-opt makes of that', async () =>
      expectKept(await fc.sample(values, 100), canonicalMlir),
    );
  });

  itWith('mlir-opt-22', 'is read by mlir-opt', async () => {
    for (const text of await fc.sample(dialectModule(toy), 5))
      expect(verify(toy.parse(canonicalMlir(text)))).to.eql([]);
  });

  for (const [table, message] of [
    [{ add: {} }, 'cannot define bad.add: it must come from operation()'],
    [{ add: operation({ operands: { left: 'i32' } }) }, 'left must be a valueType()'],
    [{ add: operation({ operands: { all: listOf(), last: int } }) }, 'the list all must come last'],
    [{ add: operation({ operands: { x: int }, results: { x: int } }) }, 'the name x is taken'],
    [{ loop: operation({ regions: { body: {} } }) }, 'needs one that ends those'],
  ]) {
    it(`is refused: ${message}`, () => expect(() => defineDialect('bad', table)).to.throw(TypeError, message));
  }

  describe('with vectors of floats', () => {
    const pair = valueType('vector<2xf64>', [[0, 1]]);
    const lanes = defineDialect('lanes', {
      func: 'function',
      return: 'return',
      const: operation({ attributes: { value: pair }, results: { result: pair } }),
      mark: operation(
        { attributes: { lane: 'number' } },
        { verify: ({ lane }) => (lane > 2 && lane < 8 ? undefined : 'no such lane') },
      ),
    });

    it('writes floats as floats, and refuses a value of another length', () => {
      const { module, build } = startFunction(lanes, [pair]);
      build.const({ value: [1, -2] });
      build.return({ values: [] });
      const short = print(module).replace('[1.0 : f64, -2.0 : f64]', '[1.0 : f64]');
      expect(verify(lanes.parse(short))[0].message).to.include('written as [0.0 : f64, 1.0 : f64]');
      expect(() => build.const({ value: [1] })).to.throw('value');
      expect(() => lanes.interpret(module, 'f', [1])).to.throw('argument 0 of @f is no value of vector<2xf64>');
    });

    it('generates an operation that has few valid attributes', async () => {
      expect((await fc.sample(dialectModule(lanes), { numRuns: 20, seed: 1 })).join()).to.include('lane = 3');
    });
  });

  it('needs examples of a type', () => expect(() => valueType('i8', [])).to.throw(TypeError, 'some of its values'));
});

describe('the command on the example of a dialect', () => {
  const folder = scratchFolder();
  const PLUGIN = ['--plugin', projectPath('docs/examples/dialect.js')];
  const SOURCE = `"toy.func"() ({
^bb0(%x: i32):
  %two = "toy.const"() {value = 2} : () -> i32
  %power = "toy.repeat"(%two, %two) ({
  ^bb0(%index: i32, %so_far: i32):
    %next = "toy.mul"(%so_far, %two) : (i32, i32) -> i32
    "toy.yield"(%next) : (i32) -> ()
  }) : (i32, i32) -> i32
  %sum = "toy.add"(%power, %x) : (i32, i32) -> i32
  "toy.print"(%sum) : (i32) -> ()
  "toy.return"(%sum) : (i32) -> ()
}) {sym_name = "f", result_types = [i32]} : () -> ()
`;
  const run = (command, source, ...args) => cli([command, folder.write('in.mlir', source), ...PLUGIN, ...args]);

  it('unrolls a loop if that is cheaper, and replays the journal of that', () => {
    const journal = folder.path('run.jsonl');
    const { stdout } = run('opt', SOURCE, '-p', 'checked(unroll),dce', '--journal', journal);
    expect(stdout).to.include('value = 8').and.not.include('toy.repeat');
    expect(run('replay', SOURCE, journal).stdout).to.equal(stdout);
  });

  it('leaves a loop that unrolling would make dearer', () => {
    const source = SOURCE.replace('value = 2', 'value = 8').replace('(%so_far, %two)', '(%so_far, %x)');
    expect(run('opt', source, '-p', 'unroll').stdout).to.include('toy.repeat');
  });

  it('reduces to one mul', () => {
    const names = run('reduce', SOURCE, '--test', 'grep -q toy.mul').stdout.match(/toy\.\w+/g);
    expect(names).to.eql(['toy.func', 'toy.mul', 'toy.return']);
  });

  it('says where a file is invalid', () => {
    const { status, stderr } = run('opt', SOURCE.replace('(%power, %x) : (i32, i32)', '(%power) : (i32)'));
    expect(status).to.equal(1);
    expect(stderr).to.match(/in\.mlir:9:\d+: error: .*operands/);
  });

  it('finds the wrong fold, and shrinks its program', () => {
    const { status, stdout, stderr } = cli(['fuzz', ...PLUGIN, '-p', 'wrong-fold', '--seed', '1', '--runs', '1000'], {
      cwd: folder.path(),
    });
    expect(status).to.equal(3);
    expect((stdout + stderr).match(/^-.*toy\.\w+/gm)).to.have.length.below(6);
  });
});
