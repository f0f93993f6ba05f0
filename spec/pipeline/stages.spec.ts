import { expect } from 'chai';
import {
  best,
  Context,
  defineStage,
  fixpoint,
  ifCheaper,
  PipelineError,
  runPipeline,
  runPipelineAsync,
  toStage,
  track,
} from '../../lib/index.js';

/** Three lists of numbers, each of which costs its sum and must hold no negative number. */
function lists(extras = {}) {
  const context = new Context();
  const root = track(context, [[1, 2], [4], [0]]);
  const cost = (list) => list.reduce((sum, each) => sum + each, 0);
  const verify = (list) => (list.some((each) => each < 0) ? ['negative'] : []);
  return { context, root, units: () => root, nameOf: (list) => `list ${root.indexOf(list)}`, cost, verify, ...extras };
}
const shown = (program) => program.root.map((list) => list.join()).join(' ');
const mapping = (name, map) => ({ name, run: (list) => list.forEach((each, at) => (list[at] = map(each))) });
const halve = mapping('halve', (each) => each >> 1);
const double = mapping('double', (each) => each * 2);
const stageOf = (run, pipelines = []) => defineStage({ name: 'own', pipelines, run });

describe('a combinator of your own', () => {
  const twice = (pipeline) =>
    stageOf(
      function* (subject, tools) {
        yield* tools.attempt('twice', subject, function* () {
          const before = yield* tools.cost(subject);
          yield* tools.execute([pipeline, pipeline], subject);
          const after = yield* tools.wait(yield* tools.cost(subject));
          return { keep: after > 0, reason: `${before} to ${after}` };
        });
      },
      [pipeline],
    );

  const { cost } = lists();
  for (const [how, run, extras] of [
    ['without promises', runPipeline, {}],
    ['with promises', runPipelineAsync, { cost: async (list) => cost(list) }],
  ]) {
    it(`decides for each unit, ${how}`, async () => {
      const program = lists(extras);
      const reasons = [];
      const settled = ({ pass, outcome, reason }) => pass === 'twice' && reasons.push(`${outcome} ${reason}`);
      const { changed } = await run(program, twice(halve), { observers: [{ settled }] });
      expect(changed).to.equal(true);
      expect(shown(program)).to.equal('1,2 1 0');
      expect(reasons).to.eql(['reverted 3 to 0', 'kept 4 to 1', 'unchanged 0 to 0']);
    });
  }

  it('decides once when a pass on the root is inside', () => {
    const program = lists();
    const stage = twice([halve, { name: 'nothing', scope: 'root', run() {} }]);
    runPipeline(program, stage);
    expect(stage.scope).to.equal('root');
    expect(toStage([halve, double]).scope).to.equal('unit');
    expect(shown(program)).to.equal('0,0 1 0');
  });

  it('works on a program whose one unit is its root', () => {
    const context = new Context();
    const root = track(context, [8]);
    runPipeline({ context, root, units: () => [root], rootCost: ([first]) => first }, ifCheaper(fixpoint(halve)));
    expect([...root]).to.eql([0]);
  });

  it('has its own edits verified, and reports the costs that it decided by', () => {
    const program = lists();
    const lower = stageOf(function* (list, tools) {
      yield* tools.attempt('lower', list, function* () {
        list[0] -= yield* tools.wait(1);
        return { keep: true, cost: [10, 3] };
      });
    });
    const { failures, statistics } = runPipeline(program, lower, { measureCost: true });
    expect(shown(program)).to.equal('0,2 3 0');
    expect(failures.map((each) => `${each.unit} ${each.kind}`)).to.eql(['list 2 invalid']);
    expect(statistics[0]).to.include({ kept: 2, reverted: 1, cost: -14 });
  });

  it('previews unseen', () => {
    const program = lists();
    const seen = [];
    const look = stageOf(function* (list, tools) {
      const cost = yield* tools.preview(function* () {
        yield* tools.execute([double, mapping('spoil', () => -1)], list);
        return yield* tools.cost(list);
      });
      seen.push(cost);
    });
    const result = runPipeline(program, look, { observers: [{ started: () => expect.fail('observed') }] });
    expect(seen).to.eql([6, 8, 0]);
    expect(shown(program)).to.equal('1,2 4 0');
    expect(result).to.eql({ changed: false, failures: [], skipped: [], statistics: [] });
  });

  function runInFocus(program, passes, verdict) {
    const focused = stageOf(function* (list, tools) {
      yield* tools.attempt('edit', list, function* () {
        yield* tools.execute(passes, list, { focus: true });
        return verdict;
      });
    });
    return runPipeline(program, focused);
  }
  const trustedSpoil = { ...mapping('spoil', () => -1), isTrusted: true };

  it('gives passes in focus the recent changes', () => {
    const counts = [];
    const count = { name: 'count', run: (_, { recent }) => counts.push(recent.length) };
    runInFocus(lists(), [trustedSpoil, count], { keep: false });
    expect(counts).to.eql([2, 1, 1]);
  });

  for (const keep of [false, true]) {
    it(`${keep ? 'verifies' : 'does not verify'} a trusted pass in focus if the attempt is ${keep ? 'kept' : 'reverted'}`, () => {
      const program = lists();
      const { failures } = runInFocus(program, trustedSpoil, { keep });
      expect(failures.map((each) => each.pass)).to.eql(keep ? ['edit', 'edit', 'edit'] : []);
      expect(shown(program)).to.equal('1,2 4 0');
    });
  }

  const mistakes = {
    'must be a generator': () => stageOf(() => {}),
    'needs yield*': () =>
      stageOf(function* (list, tools) {
        yield tools.cost(list);
      }),
    'must return a verdict': () =>
      stageOf((list, tools) => tools.attempt('own', list, () => tools.execute(double, list))),
    'only inside an attempt': () => stageOf((list, tools) => tools.execute(double, list, { focus: true })),
    'not on a unit': () => stageOf((list, tools) => tools.execute({ ...double, scope: 'root' }, list)),
    'a stage needs': () => defineStage({ name: 'own', run() {} }),
  };
  for (const [message, make] of Object.entries(mistakes)) {
    it(`is told that it ${message}, and loses nothing`, async () => {
      const program = lists();
      expect(() => runPipeline(program, make())).to.throw(PipelineError, message);
      const error = await (async () => runPipelineAsync(program, make()))().catch((thrown) => thrown);
      expect(error.message).to.include(message);
      expect(shown(program)).to.equal('1,2 4 0');
    });
  }
});

describe('work in bulk', () => {
  /** Remembers answers by a list's content, and notes each batch that it has to work out. */
  function remembering(answer) {
    const [known, batches] = [new Map(), []];
    const many = (units) => {
      const fresh = units.filter((list) => !known.has(list.join()));
      if (fresh.length > 0) batches.push(fresh.map((list) => list.join()).join(' '));
      for (const list of fresh) known.set(list.join(), answer(list));
      return units.map((list) => known.get(list.join()));
    };
    return { batches, many, one: (list) => many([list])[0] };
  }
  function bulkHalve() {
    const { batches, many, one } = remembering((list) => list.map((each) => each >> 1));
    return { batches, name: 'halve', prefetch: many, run: (list) => list.splice(0, list.length, ...one(list)) };
  }

  const pipelines = {
    'alone in try': [(pass) => ifCheaper(pass), ['1,2 4 0']],
    'after another pass': [(pass) => [double, pass], ['2,4 8 0']],
    'after another pass inside best': [(pass) => best(pass, [double, pass]), ['1,2 4 0', '2,4 8']],
    'in each round of a fixpoint': [(pass) => fixpoint(pass), ['1,2 4 0', '0,1 2', '0,0 1']],
  };
  for (const [where, [make, batches]] of Object.entries(pipelines)) {
    it(`offers a pass all units at once ${where}, with the same result`, () => {
      const [bulk, plain, pass] = [lists(), lists(), bulkHalve()];
      const results = [runPipeline(bulk, make(pass)), runPipeline(plain, make(halve))];
      const [counts, expected] = results.map(({ statistics }) =>
        statistics.map(({ attempts, kept }) => [attempts, kept]),
      );
      expect(pass.batches).to.eql(batches);
      expect(shown(bulk)).to.eql(shown(plain));
      expect(counts).to.eql(expected);
    });
  }

  for (const [purpose, pipeline, options] of [
    ['deciding', best(double, halve), {}],
    ['statistics', [double, halve, halve], { measureCost: true }],
  ]) {
    it(`measures all units at once for ${purpose}`, () => {
      const { batches, many, one } = remembering(lists().cost);
      const program = lists({ cost: one, costs: many });
      runPipeline(program, pipeline, options);
      expect(batches).to.eql(['1,2 4 0', '2,4 8', '0,1 2']);
      expect(shown(program)).to.equal('0,1 2 0');
    });
  }
});

describe('a program with edit', () => {
  it('is called around each pass', () => {
    const calls = [];
    const program = lists({ edit: (list, body) => (calls.push(list.join()), body(), calls.push(list.join())) });
    runPipeline(program, double);
    expect(calls).to.eql(['1,2', '2,4', '4', '8', '0', '0']);
  });
});

describe('a combinator that takes text', () => {
  const texts = [];
  const tool = { name: 'tool', takesText: true, combine: (_, __, text) => (texts.push(text), halve) };

  it('gets all that is between its brackets', () => {
    const program = lists({ passes: [tool] });
    runPipeline(program, `best(tool( a(b,c<d>)|e{f=")"} )|tool()),tool(')')`);
    expect(texts).to.eql(['a(b,c<d>)|e{f=")"}', '', "')'"]);
    expect(shown(program)).to.equal('0,0 1 0');
  });

  it('needs both brackets', () => {
    expect(() => runPipeline(lists({ passes: [tool] }), 'tool(a(b)')).to.throw(PipelineError, 'column 5');
    expect(() => runPipeline(lists({ passes: [tool] }), 'tool')).to.throw(PipelineError, "expected '('");
  });
});
