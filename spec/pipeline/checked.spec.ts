import { expect } from 'chai';
import { captureProgram, checked, Context, PipelineError, runPipeline, runPipelineAsync } from '../../lib/index.js';
import { bril } from '../support/bril.js';

const valueOf = (fn) => fn.instrs.find(({ op }) => op === 'const').value;

function compare(fn, { before }) {
  const [old, now] = [before(() => valueOf(fn)), valueOf(fn)];
  if (old === now) return { kind: 'same' };
  return { kind: 'different', inputs: `${fn.name}()`, before: `gives ${old}`, after: `gives ${now}` };
}

const right = { name: 'right', run: (fn) => void fn.instrs.splice(1, 1) };
const wrong = { name: 'wrong', run: (fn) => void (fn.name === 'g' && (fn.instrs[0].value = 3)) };
const lengthsIn = ({ root }) => root.functions.map(({ instrs }) => instrs.length);
const cannotCompare = () => ({ kind: 'unknown', reason: 'it is too hard' });

describe('checked, on an IR of plain objects', () => {
  it('takes back all of the pipeline in the unit that differs, and keeps it in the others', () => {
    const program = bril({ compare });
    runPipeline(program, checked([right, wrong]));
    expect(lengthsIn(program)).to.eql([3, 4, 3]);
  });

  it('lists the difference as a failure, with the input and both outcomes', () => {
    const { failures } = runPipeline(bril({ compare, nameOf: (fn) => fn.name }), checked(wrong));
    expect(failures).to.have.length(1);
    expect(failures[0]).to.include({ pass: 'checked', unit: 'g', kind: 'wrong' });
    expect(failures[0].cause).to.equal('it changed its meaning on g()\n  before: gives 2\n  after:  gives 3');
  });

  it('counts the answers, and asks nothing of a unit that has not changed', () => {
    const { comparisons } = runPipeline(bril({ compare }), [checked(wrong), checked(right)]);
    expect(comparisons).to.deep.include({ same: 3, different: 1, unknown: new Map() });
  });

  it('keeps what could not be compared, and counts it by its reason', () => {
    const program = bril({ compare: cannotCompare });
    const { comparisons } = runPipeline(program, checked(right));
    expect(lengthsIn(program)).to.eql([3, 3, 3]);
    expect([...comparisons.unknown]).to.eql([['it is too hard', 3]]);
  });

  it('takes that back under the option only, and calls it no failure', () => {
    const program = bril({ compare: cannotCompare, passes: [right] });
    const { failures } = runPipeline(program, 'checked<only>(right)');
    expect(lengthsIn(program)).to.eql([4, 4, 4]);
    expect(failures).to.eql([]);
  });

  it('compares each unit after a pass on the root', () => {
    const all = { name: 'all', scope: 'root', run: (root) => root.functions.forEach(wrong.run) };
    expect(runPipeline(bril({ compare }), checked(all)).failures[0].cause).to.include('on g()');
  });

  it('waits for an answer that is a promise', async () => {
    const program = bril({ compare: async (fn, tools) => compare(fn, tools) });
    expect((await runPipelineAsync(program, checked(wrong))).failures).to.have.length(1);
  });

  it('works on a captured tree', () => {
    const root = { functions: [{ name: 'g', instrs: [{ op: 'const', value: 2 }] }] };
    const program = captureProgram(new Context(), root, { units: () => root.functions, compare });
    expect(runPipeline(program, checked(wrong)).failures[0].kind).to.equal('wrong');
    expect(valueOf(root.functions[0])).to.equal(2);
  });

  it('refuses a program that cannot compare', () => {
    expect(() => runPipeline(bril(), checked(right))).to.throw(PipelineError, 'no function compare');
  });

  it('refuses an answer that it does not know, and leaves the program as it was', () => {
    const program = bril({ compare: () => true });
    expect(() => runPipeline(program, checked(right))).to.throw(PipelineError, 'whose kind is');
    expect(lengthsIn(program)).to.eql([4, 4, 4]);
  });
});
