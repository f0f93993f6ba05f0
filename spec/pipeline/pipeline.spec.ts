import { expect } from 'chai';
import * as fc from 'fast-check';
import { applyEdits, editScript } from '../../lib/fuzz/index.js';
import {
  additiveCost,
  best,
  Context,
  fixpoint,
  ifCheaper,
  instructionCount,
  PipelineError,
  revert,
  runPipeline,
  runPipelineAsync,
  track,
  Tracker,
} from '../../lib/index.js';
import { asProgram, codeSize, parse, simplifycfg } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';

describe('pipelines, on an IR of lists', () => {
  const grow = {
    name: 'grow',
    options: { by: 1 },
    run: (unit, { options }) => unit.push(...Array(options.by).fill(0)),
  };
  const halve = { name: 'halve', run: (unit) => unit.length > 2 && unit.splice(unit.length / 2) };
  const trim = { name: 'trim', run: (unit) => unit.at(-1) === 9 && unit.pop() };
  const crash = { name: 'crash', run: (unit) => (unit.push(1), unit.length > 3 && JSON.parse('')) };
  const spoil = { name: 'spoil', run: (unit) => unit.push(-1) };
  const endless = {
    name: 'endless',
    run(unit) {
      for (;;) unit.push(0);
    },
  };
  let root, program;
  beforeEach(() => {
    const context = new Context();
    root = track(context, [
      [1, 9],
      [1, 2, 3, 4, 5, 6, 7, 8],
    ]);
    program = {
      context,
      root,
      units: () => root,
      nameOf: (unit) => `list ${root.indexOf(unit)}`,
      verify: (unit) => (unit.includes(-1) ? ['it holds -1'] : []),
      cost: (unit) => unit.length,
      passes: [
        grow,
        halve,
        trim,
        crash,
        spoil,
        endless,
        { name: 'join', scope: 'root', run: (all) => all[0].push(...all.pop()) },
      ],
    };
  });
  const lengths = () => root.map((each) => each.length);

  const CASES = [
    ['try(grow,halve)', ifCheaper([grow, halve]), [1, 4]],
    ['try(halve,grow)', ifCheaper([halve, grow]), [2, 5]],
    ['best(trim|halve|grow)', best(trim, halve, grow), [1, 4]],
    ['fixpoint(halve)', fixpoint(halve), [2, 2]],
    ['fixpoint<max=3>(grow<by=2>)', fixpoint({ ...grow, options: { by: 2 } }, { max: 3 }), [8, 14]],
    ['revert(halve), trim', [revert(halve), trim], [1, 8]],
  ];
  for (const [text, typed, expected] of CASES) {
    for (const [form, pipeline] of Object.entries({ text, objects: typed })) {
      it(`${text} decides unit by unit, as ${form}`, () => {
        runPipeline(program, pipeline);
        expect(lengths()).to.eql(expected);
      });
    }
  }

  it('decides once when a pass on the root is inside', () => {
    runPipeline(program, 'try(join,grow),try(trim,join)');
    expect(lengths()).to.eql([9]);
  });

  it('names the empty alternative of best in its reasons', () => {
    const reasons = [];
    runPipeline(program, 'best(grow|)', { observers: [{ settled: ({ reason }) => reasons.push(reason) }] });
    expect(reasons).to.include.members(['doing nothing costs 2', 'doing nothing is the cheapest, at 2']);
  });

  it("says what a pass is when the program lists another tool's plugin as one", () => {
    const passes = [{ postcssPlugin: 'colors', Once() {} }];
    expect(() => runPipeline({ ...program, passes }, 'colors')).to.throw(PipelineError, 'is not a pass, which is');
  });

  it('runs each alternative of best once', () => {
    let runs = 0;
    runPipeline(program, best({ name: 'counted', run: (unit) => (runs++, unit.pop()) }, grow));
    expect(runs).to.equal(2);
    expect(lengths()).to.eql([1, 7]);
  });

  it('rolls back a pass that throws, breaks the IR or never stops, for that unit, and goes on', () => {
    const { failures } = runPipeline(program, 'crash,spoil,endless,halve', { changeBudget: 50 });
    const shown = failures.map(({ pass, unit, kind, changes }) => `${pass} ${unit} ${kind} ${changes.length}`);
    expect(shown.slice(2)).to.eql(['crash list 1 threw 1', 'spoil list 1 invalid 1', 'endless list 1 over-budget 51']);
    expect(failures[2].error.name).to.equal('SyntaxError');
    expect(failures[3].cause).to.equal('it left invalid IR: it holds -1');
    expect(lengths()).to.eql([1, 4]);
  });

  it('counts as reverted what an outer attempt took back', () => {
    const { statistics } = runPipeline(program, 'try(halve,grow)', { measureCost: true });
    expect(statistics.find((row) => row.pass === 'grow')).to.include({
      attempts: 2,
      kept: 1,
      reverted: 1,
      changes: 2,
      cost: 1,
    });
  });

  const withSlowCost = () => ({ ...program, cost: async (subject) => subject.length });

  it('does not wait for a cost unless it is asked to', () => {
    expect(() => runPipeline(withSlowCost(), 'try(halve)')).to.throw(PipelineError, 'runPipelineAsync');
    expect(Tracker.of(program.context).depth).to.equal(0);
  });

  it('waits for a cost', async () => {
    await runPipelineAsync(withSlowCost(), ifCheaper(halve));
    expect(lengths()).to.eql([2, 4]);
  });

  it('waits for a pass, and rolls it back if it rejects', async () => {
    const { failures } = await runPipelineAsync(program, {
      name: 'late',
      run: async (unit) => (await 0, crash.run(unit)),
    });
    expect(lengths()).to.eql([3, 8]);
    expect(failures).to.have.length(1);
    expect(Tracker.of(program.context).depth).to.equal(0);
  });

  const MISTAKES = {
    'trim,halv': "did you mean 'halve'?\ntrim,halv\n     ^",
    'grow<bye=1>': "did you mean 'by'?",
    'grow<by=x>': 'by must be a number',
    'try(trim': "expected ',' or ')'",
    try: 'needs a pipeline',
    'trim(grow)': 'takes no pipeline',
    'trim,': 'expected the name of a pass',
    'fixpoint<max=0>(trim)': 'from 1 up',
  };
  for (const [text, message] of Object.entries(MISTAKES))
    it(`refuses ${text}`, () => expect(() => runPipeline(program, text)).to.throw(PipelineError, message));

  it('verifies and costs each unit after a pass on the root', () => {
    const onLast = (name, edit) => ({ name, scope: 'root', run: (all) => edit(all.at(-1)) });
    const { failures } = runPipeline(program, [
      onLast('spoil', (unit) => unit.push(-1)),
      ifCheaper(onLast('grow', (unit) => unit.push(0))),
      ifCheaper(onLast('shrink', (unit) => unit.pop())),
    ]);
    expect(failures.map((each) => each.pass)).to.eql(['spoil']);
    expect(root[1]).to.have.length(7);
  });

  it('rolls back a pass whose speculation gives no answer', () => {
    const mute = { name: 'mute', run: (unit, { speculate }) => speculate('push', () => void unit.push(0)) };
    const { failures, changed } = runPipeline(program, mute);
    expect(changed).to.equal(false);
    expect(failures[0].cause).to.include('must return true or false');
  });

  it('rolls back a pass that throws what has no text', () => {
    function run(unit) {
      unit.push(0);
      throw Object.create(null);
    }
    const { failures, changed } = runPipeline(program, { name: 'odd', run });
    expect(changed).to.equal(false);
    expect(failures[0].cause).to.equal('[object Object]');
  });
});

describe('pipelines, on LLVM IR', () => {
  for (const [name, changed] of Object.entries({ unused: false, x: true })) {
    it(`learn from the stream that replacing the uses of %${name} changes ${changed ? 'something' : 'nothing'}`, () => {
      const { module, value } = load();
      const replace = { name: 'replace', run: () => value(name).replaceAllUsesWith(value('a')) };
      expect(runPipeline(asProgram(module), replace)).to.include({ changed });
    });
  }

  it('run no more passes on a function that one has made a declaration', () => {
    const module = parse('define void @f() { ret void }');
    const declare = { name: 'declare', run: (fn) => fn.regions[0].first.erase() };
    const { failures, changed } = runPipeline(asProgram(module), [declare, simplifycfg]);
    expect(failures).to.eql([]);
    expect(changed).to.equal(true);
  });

  it('skip optnone functions, and say how to compile without it', () => {
    const { changed, skipped } = runPipeline(
      asProgram(parse('define void @f() noinline optnone { %x = add i8 1, 1  ret void }')),
      'dce',
    );
    expect(changed).to.equal(false);
    expect(skipped[0].unit).to.equal('@f');
    expect(skipped[0].reason).to.include('-disable-O0-optnone');
  });

  it('weigh again only what changed', () => {
    const { module, op } = load();
    const weighed = [];
    const cost = additiveCost((each) => (weighed.push(each), 1));
    const before = cost(module);
    weighed.length = 0;
    op('unused').erase();
    op('x').setAttribute('nuw', true);
    expect(cost(module)).to.equal(before - 1);
    expect(weighed).to.eql([op('x')]);
  });

  it('keep a cost equal to a fresh count through random edits and their revert', async () => {
    const property = fc.property(editScript(), (script) => {
      const { module, tracker } = load();
      const costs = (root) => [instructionCount(root), codeSize(root)];
      const before = costs(module);
      tracker.transact(() => (applyEdits(module, script), expect(costs(module)).to.eql(costs(module.clone()))), {
        keepIf: () => false,
      });
      expect(costs(module)).to.eql(before);
    });
    await fc.assert(property);
  });
});
