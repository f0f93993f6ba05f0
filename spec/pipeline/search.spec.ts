import { expect } from 'chai';
import { Context, PipelineError, runPipeline, runPipelineAsync, search, track, Tracker } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import { collectGarbage } from '../support/tools.js';

/** Each unit is a point on a line. */
function points(starts, cost, extras = {}) {
  const context = new Context();
  const root = track(
    context,
    starts.map((x) => ({ x })),
  );
  const isLive = (point) => root.includes(point);
  return { context, root, units: () => root, isLive, cost: ({ x }) => cost(x), ...extras };
}
const places = (program) => program.root.map(({ x }) => x);
const stray = { name: 'stray', run: (point, { random }) => (point.x += random() < 0.5 ? -1 : 1) };
const shifting = (name, by) => ({ name, run: (point) => (point.x += by) });
const rowOf = ({ statistics }, name) => statistics.find(({ pass }) => pass === name);

describe('search', () => {
  it('keeps no trial that adds a hazard, whatever it saves', () => {
    const program = points([5, 1], (x) => x);
    const hazardsOf = ({ x }) => (x < 3 ? ['a low place'] : []);
    runPipeline(program, search([shifting('down', -1)], { rounds: 4, hazardsOf }));
    expect(places(program)[0]).to.equal(3);
    expect(places(program)[1]).to.be.below(1);
  });

  it('keeps those of the trials that the cost of the whole confirms', () => {
    const program = points([5, 5, 5, 5], (x) => x);
    const wholeCost = () => places(program).reduce((sum, x, index) => sum + (index === 2 ? -9 * x : x), 0);
    runPipeline(program, search([shifting('down', -1)], { rounds: 1, wholeCost }));
    expect(places(program)).to.eql([4, 4, 5, 4]);
  });

  it('crosses a plateau, never gets worse, and ends on the best state', () => {
    const program = points([4, 9], (x) => Math.ceil(Math.abs(x) / 3));
    const seen = [];
    const onProgress = ({ cost }) => seen.push(cost);
    const result = runPipeline(program, search([stray], { rounds: 200, onProgress }));
    expect(places(program)).to.eql([0, 0]);
    expect(seen).to.have.length(201);
    expect(seen[0]).to.equal(5);
    expect(seen.at(-1)).to.equal(0);
    expect(seen).to.eql(seen.toSorted((left, right) => right - left));
    expect(rowOf(result, 'stray').cost).to.equal(-5);
  });

  it('gives one result for a seed, with and without promises, and another for another seed', async () => {
    const wander = async (seed, cost) => {
      const program = points([0, 0, 0], cost);
      await runPipelineAsync(program, search([stray, shifting('jump', 100)], { rounds: 40, seed }));
      return places(program);
    };
    const first = await wander(5, () => 1);
    expect(await wander(5, async () => 1)).to.eql(first);
    expect(await wander(6, () => 1)).not.to.eql(first);
  });

  it('measures the trials of a round in one batch', () => {
    const batches = [];
    const costs = (units) => (batches.push(units.length), units.map(({ x }) => x));
    runPipeline(points([5, 6, 7], expect.fail, { costs }), search([shifting('down', -1)], { rounds: 3 }));
    expect(batches).to.eql([3, 3, 3, 3]);
  });

  it('spends its effort on the moves and the units that pay', () => {
    const program = points([1000, 0], Math.abs);
    const tried = new Map(program.root.map((point) => [point, 0]));
    const down = { name: 'down', run: (point) => (tried.set(point, tried.get(point) + 1), point.x--) };
    const result = runPipeline(program, search([shifting('up', 1), down], { rounds: 100 }));
    const [paying, idle] = tried.values();
    expect(paying).to.be.above(85);
    expect(idle).to.be.below(paying / 2);
    expect(rowOf(result, 'up').kept).to.equal(0);
  });

  it('makes one step of history for each kept trial, and none for the rest', () => {
    const program = points([2], Math.abs);
    const tracker = new Tracker(program.context);
    runPipeline(program, search([shifting('down', -1)], { rounds: 6 }));
    expect(tracker.steps.slice(1).map(({ metadata }) => `${metadata.pass}: ${metadata.reason}`)).to.eql([
      'down: the cost fell: 2 to 1',
      'down: the cost fell: 1 to 0',
    ]);
  });

  const distanceTo = (goal) => (point) => Math.abs(point.x - goal);
  const GOALS = {
    'lowers a cost of its own': [{ cost: distanceTo(3) }, 3],
    'stops where a constraint would rise': [{ cost: distanceTo(3), constraint: distanceTo(6) }, 6],
    'follows a tie-breaker where the cost is level': [{ cost: () => 0, tieBreaker: distanceTo(8) }, 8],
    'puts the cost before a tie-breaker': [{ cost: distanceTo(3), tieBreaker: distanceTo(8) }, 3],
  };
  for (const [title, [options, end]] of Object.entries(GOALS)) {
    it(title, () => {
      const program = points([10], expect.fail);
      runPipeline(program, search([shifting('down', -1)], { rounds: 20, ...options }));
      expect(places(program)).to.eql([end]);
    });
  }

  it('judges a move by all that it reaches, and gives no unit to two trials at once', () => {
    const program = points([3, 4, 5, 6], (x) => x + 1);
    const neighbour = (point) => program.root[program.root.indexOf(point) + 1];
    const absorb = {
      name: 'absorb',
      run(point, { root }) {
        if (neighbour(point)) point.x += root.splice(root.indexOf(point) + 1, 1)[0].x;
      },
    };
    const move = { name: 'merge', pipeline: absorb, reach: (point) => [neighbour(point) ?? []].flat() };
    const result = runPipeline(program, search([move], { rounds: 40 }));
    expect(places(program)).to.eql([18]);
    expect(rowOf(result, 'merge').cost).to.equal(-3);
    expect(result.failures).to.eql([]);
  });

  it('drops a trial whose reach an earlier one of its round has widened', () => {
    const program = points([1, 1, 0], (x) => x);
    const [first, second, third] = program.root;
    // Once one of the two is spent, the other passes its load on to the third, at a loss.
    const reach = (point) => (point !== third && first.x + second.x === 1 && point.x === 1 ? [third] : []);
    function run(point) {
      for (const other of reach(point)) other.x += 10;
      if (point !== third) point.x = 0;
    }
    const wide = { pipeline: { name: 'unload', run }, reach };
    runPipeline({ ...program, units: () => [first, second] }, search([wide], { rounds: 1 }));
    expect(first.x + second.x).to.equal(1);
    expect(third.x).to.equal(0);
  });

  it('still favours a move that pays after it has met an infinite cost', () => {
    for (const starts of [
      [1000, 0],
      [1000, -1],
    ]) {
      const program = points(starts, (x) => (x < 0 ? Infinity : x));
      runPipeline(program, search([shifting('down', -1), shifting('idle', 0)], { rounds: 100 }));
      expect(places(program)[0]).to.be.below(starts[1] < 0 ? 970 : 920);
    }
  });

  it('judges a move on the root by every unit, new and erased ones too', () => {
    const program = points([8], (x) => x * x + 3);
    const halves = (root) => root.flatMap(({ x }) => [{ x: x / 2 }, { x: x / 2 }]);
    const split = { name: 'split', scope: 'root', run: (root) => root.splice(0, root.length, ...halves(root)) };
    runPipeline(program, search([split], { rounds: 6 }));
    expect(places(program)).to.eql([2, 2, 2, 2]);
  });

  it('reports a move that fails once for each unit, and goes on with the others', () => {
    const program = points([2, 3], Math.abs);
    const crash = { name: 'crash', run: (point) => (point.x--, expect.fail('crashed')) };
    const { failures } = runPipeline(program, search([crash, shifting('down', -1)], { rounds: 60 }));
    expect(places(program)).to.eql([0, 0]);
    expect(failures.map(({ pass }) => pass)).to.eql(['crash', 'crash']);
  });

  it('ends when its time is up', () => {
    const program = points([100], Math.abs);
    runPipeline(program, search([shifting('down', -1)], { seconds: 0 }));
    expect(places(program)).to.eql([100]);
  });

  it('ends when its signal is aborted', () => {
    const controller = new AbortController();
    const onProgress = ({ rounds }) => rounds === 3 && controller.abort();
    const program = points([100], Math.abs);
    runPipeline(program, search([shifting('down', -1)], { seconds: 100, signal: controller.signal, onProgress }));
    expect(places(program)).to.eql([97]);
  });

  it('holds on to nothing of past rounds (long)', async () => {
    const program = points([0], () => 0);
    new Tracker(program.context, { historyLimit: 0 });
    let [first, isCollected] = [undefined, false];
    const renew = {
      name: 'renew',
      async run(point) {
        point.payload = {};
        if (first !== undefined) await collectGarbage();
        isCollected = first !== undefined && first.deref() === undefined;
        first ??= new WeakRef(point.payload);
      },
    };
    await runPipelineAsync(program, search([renew], { rounds: 5 }));
    expect(isCollected).to.equal(true);
  });

  it('can be named in pipeline text', () => {
    const module = parse('define i8 @f(i8 %a) { %x = add i8 %a, 0  %y = mul i8 %a, 3  ret i8 %x }');
    runPipeline(asProgram(module), 'search<rounds=4;seed=2>(dce|instsimplify)');
    expect(print(module)).not.to.match(/add|mul/);
  });

  const MISTAKES = {
    'no limit in pipeline text': [() => runPipeline(asProgram(parse('')), 'search<rounds=0>(dce)'), 'needs a limit'],
    'an empty list of moves': [() => search([], {}), 'moves'],
    'a time that is no number': [() => search([stray], { seconds: NaN }), '0 or more'],
    'a fraction as a seed': [() => search([stray], { seed: 0.5 }), 'whole number'],
  };
  for (const [what, [call, message]] of Object.entries(MISTAKES))
    it(`refuses ${what}`, () => expect(call).to.throw(PipelineError, message));
});

describe("a pass's random", () => {
  const scatter = { name: 'scatter', run: (point, { random }) => (point.x = random()) };
  function end(pipeline, seed) {
    const program = points([0, 0], Math.abs, { passes: [scatter] });
    runPipeline(program, pipeline, { seed });
    return places(program);
  }

  it('gives other numbers for each unit and each seed', () => {
    expect(new Set([...end('scatter'), ...end('scatter', 2)]).size).to.equal(4);
  });

  it('is not moved on by what is reverted', () => {
    expect(end('revert(scatter),scatter')).to.eql(end('scatter'));
  });
});
