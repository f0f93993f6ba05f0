import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { runPipeline, runPipelineAsync, search } from '../../lib/index.js';
import { asProgram, codeSize, parse, print } from '../../lib/llvm/index.js';
import { HistoryReport } from '../../lib/report/index.js';
import { bril, cost, dropNops, nameOf, print as printBril, turn } from '../support/bril.js';
import { historyIn, record } from '../support/history-page.js';
import { FULL } from '../support/pipelines.js';
import { cli, scratchFolder, SHAPES } from '../support/tools.js';

const shapes = (options?) => asProgram(parse(readFileSync(SHAPES)), options);
const sum = (amounts) => amounts.reduce((total, each) => total + (each ?? 0), 0);
const crash = {
  name: 'crash',
  run(fn) {
    const [first] = fn.walk();
    first.moveToEnd(first.block);
    throw new Error('on purpose');
  },
};

describe("the history page's figures", () => {
  const folder = scratchFolder();

  for (const pipeline of [FULL, `try(${FULL})`, 'crash,best(mem2reg|revert(mem2reg,dce)|),try(crash,simplifycfg)']) {
    describe(`for ${pipeline}`, () => {
      let history, costBefore, costAfter, measured;
      before(() => {
        const program = shapes({ passes: [crash] });
        costBefore = codeSize(program.root);
        ({ history } = record(program, pipeline));
        costAfter = codeSize(program.root);
        measured = runPipeline(shapes({ passes: [crash] }), pipeline, { measureCost: true });
      });

      it('are those of the statistics', () => {
        expect(
          history.data.passes.map((row) => [row.name, row.attempts, row.kept, row.reverted, row.saving ?? 0]),
        ).to.eql(measured.statistics.map((row) => [row.pass, row.attempts, row.kept, row.reverted, 0 - row.cost]));
        expect(history.counts.failed).to.equal(measured.failures.length);
      });

      it('give the cost before and after', () => {
        expect(history.data.cost).to.eql({
          unit: 'estimated bytes',
          total: [costBefore, costAfter],
          saving: costBefore - costAfter,
          isPartial: false,
        });
      });

      it('add up over the functions, and over the listed attempts', () => {
        const { parts } = history.data;
        expect(sum(parts.map(({ saving }) => saving))).to.equal(costBefore - costAfter);
        expect(sum(parts.map(({ kept }) => kept))).to.equal(history.counts.kept);
        expect(history.attempts.filter(({ fate }) => fate === 'kept')).to.have.length(history.counts.kept);
      });
    });
  }

  it('count the callee that an inlining erased, in the figures that its reason gives', () => {
    const { history } = record(shapes(), FULL);
    const attempt = history.attempts.findLast(({ pass }) => pass === 'inline');
    expect(attempt.edits.map(({ part, after }) => [part.name, after >= 0])).to.have.deep.members([
      ['@main', true],
      ['@clamp', false],
    ]);
    expect(attempt.reason).to.equal(`a call of @clamp: the cost fell: ${attempt.cost.join(' to ')}`);
  });

  describe('with a cost command', () => {
    const callsWith = (...flags) => {
      const script = folder.write('cost.sh', `echo >>${folder.path('calls')}; cat "$1"`);
      folder.write('calls', '');
      const { stderr } = cli(['opt', SHAPES, '-p', 'dce,try(mem2reg),simplifycfg', '--cost', `sh ${script}`, ...flags]);
      expect(stderr).to.equal('');
      return folder.read('calls').length;
    };
    let reported;
    const withPage = () =>
      (reported ??= {
        calls: callsWith('--report', folder.path('page.html')),
        history: historyIn(folder.read('page.html')),
      });

    it('do not count the headers of a file as saved with each function that is erased', () => {
      const script = folder.write('heavy.sh', 'echo $((1000 + $(grep -c "^  " "$1")))');
      const flags = ['--cost', `sh ${script}`, '--stats', '--report', folder.path('heavy.html')];
      cli(['opt', SHAPES, '-p', FULL, ...flags]);
      const { cost, passes } = historyIn(folder.read('heavy.html')).data;
      expect(passes.find(({ name }) => name === 'inline').saving).to.be.above(0);
      expect(cost.saving).to.equal(cost.total[0] - cost.total[1]);
    });

    it('take further runs of it only for the input and the output, and their five functions', () => {
      expect(withPage().calls - callsWith()).to.be.within(2, 2 + 2 * 5);
    });

    it('are, for each attempt, those that the run measured, and no others', () => {
      const { data, attempts } = withPage().history;
      const tries = attempts.filter(({ pass }) => pass === 'try');
      expect(tries.map(({ cost }) => `the cost fell: ${cost.join(' to ')}`)).to.eql(tries.map(({ reason }) => reason));
      const saving = sum(tries.map(({ cost }) => cost[0] - cost[1]));
      expect(data.cost).to.include({ unit: 'bytes', saving, isPartial: true });
      expect(attempts.filter(({ pass, cost }) => pass !== 'try' && cost)).to.eql([]);
    });
  });

  for (const [kind, costsFrom, options] of [
    ['is asynchronous', (ask) => ({ cost: async (fn) => ask(fn) })],
    ['has batches', (ask) => ({ cost: ask, costs: (units) => units.map(ask) })],
    ['is ruled out', (ask) => ({ cost: ask }), { askCost: false }],
  ]) {
    it(`never come from asking a cost that ${kind}`, async () => {
      let calls = 0;
      const program = bril(costsFrom((fn) => (calls++, cost(fn))));
      const report = new HistoryReport(program, options);
      await runPipelineAsync(program, dropNops, { observers: [report] });
      const { data } = historyIn(report.html());
      expect(calls).to.equal(0);
      expect(data.cost.total).to.equal(undefined);
      expect(data.size).to.eql({ unit: 'items', amounts: [24, 21] });
    });
  }

  it("are a search's own, when that has a cost of its own", () => {
    const { history } = record(bril({ cost }), search([dropNops], { rounds: 3, cost: (fn) => 10 * cost(fn) }));
    expect(history.data.cost).to.eql({ unit: 'cost units', saving: 30, isPartial: false });
    expect(history.attempts.map((attempt) => attempt.cost)).to.eql(Array(3).fill([40, 30]));
  });

  it('follow the option cost, whatever the run decides by', () => {
    const program = shapes();
    const characters = Object.assign((module) => print(module).length, { unit: 'characters' });
    const before = characters(program.root);
    const { history } = record(program, 'try(mem2reg)', { cost: characters });
    expect(history.data.cost).to.deep.include({ unit: 'characters', total: [before, characters(program.root)] });
    expect(history.attempts[0].cost[0]).to.equal(before);
  });

  it('leave out a cost that is not finite', () => {
    const program = bril({ cost: (fn) => (cost(fn) < 4 ? Infinity : 4), passes: [dropNops] });
    const { history } = record(program, 'try(drop-nops)');
    expect(history.attempts[0]).to.include({ cost: undefined, reason: 'the cost did not fall: 4 to Infinity' });
    expect(history.data.cost.total).to.eql([12, 12]);
  });

  describe('of a long search', () => {
    let prints = 0;
    let history, statistics;
    before(() => {
      const program = bril({ nameOf, cost, print: (fn) => (prints++, printBril(fn)) });
      const count = { name: 'count', run: (fn) => void (fn.instrs[0].op += '+') };
      const recorded = record(program, [search([count], { rounds: 300 }), search([dropNops], { rounds: 2 })]);
      history = recorded.history;
      [statistics] = recorded.result.statistics;
    });

    it('count all the trials', () => {
      const { attempts, kept } = statistics;
      expect(attempts).to.be.above(200);
      expect(history.data.passes[0]).to.include({ name: 'count', attempts, kept, saving: 0 });
    });

    it('come with the texts of only the first trials that saved nothing', () => {
      expect(prints).to.be.below(100);
      expect(history.data.notes).to.eql([
        `Of the trials that saved nothing, ${statistics.attempts - 25} are listed without their diffs.`,
      ]);
    });

    it('come with the right texts of a later trial that saved something', () => {
      const [{ before, after }] = history.attempts.at(-1).edits;
      expect(history.linesOf(before).filter((line) => line !== 'nop')).to.eql(history.linesOf(after));
    });
  });

  it('stay whole when the page leaves out attempts for its size', () => {
    const whole = record(shapes(), FULL);
    const maxBytes = whole.html.length - 10_000;
    const { html, history } = record(shapes(), FULL, { maxBytes });
    expect(history.data.notes[0]).to.match(/^To stay near .* MB, this page leaves out .* attempts/);
    expect(html.length).to.be.below(1.05 * maxBytes);
    expect(history.data.passes).to.eql(whole.history.data.passes);
  });

  it('show where a run died', () => {
    const program = bril({ cost, passes: [turn('mul', 'div')] });
    const report = new HistoryReport(program);
    const dying = { ...program, cost: (fn) => (fn.instrs[2].op === 'div' ? 'no number' : 1) };
    expect(() => runPipeline(dying, 'try(mul-to-div)', { observers: [report] })).to.throw('a cost must be a number');
    const { attempts } = historyIn(report.html());
    expect(attempts.map(({ pass, fate }) => `${pass} ${fate}`)).to.eql(['try running', 'mul-to-div taken back']);
  });

  it("do not disturb the run's own cost when a pass is measured halfway", () => {
    const halfway = {
      name: 'halfway',
      run(fn, { speculate }) {
        speculate('strip', () => {
          for (const op of fn.walk()) if (op.name === 'bitcast') op.removeOperand(0);
          return false;
        });
      },
    };
    const module = parse('define i8 @f(i8 %a) { %b = bitcast i8 %a to i8  ret i8 %b }');
    const before = codeSize(module);
    expect(record(asProgram(module), halfway).result.failures).to.eql([]);
    expect(codeSize(module)).to.equal(before);
  });
});
