import { expect } from 'chai';
import { runPipeline, runPipelineAsync } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { HistoryReport } from '../../lib/report/index.js';
import { bril, cost, dropNops, nameOf, print, rawBril, turn } from '../support/bril.js';

function pageOf(program, pipeline) {
  const report = new HistoryReport(program);
  const { failures } = runPipeline(program, pipeline, { observers: [report] });
  return { page: report.html(), failures };
}

describe('the history page of a program', () => {
  it('takes diffs from its print, and the chart from its cost', () => {
    const { page } = pageOf(bril({ nameOf, cost, print }), [dropNops, turn('mul', 'div')]);
    for (const text of ['Cost 12 to 9.', '"-nop"', '"+div a a"', 'remove array at 1', 'entry \\"op\\" to \\"div\\"'])
      expect(page).to.include(text);
  });

  it('falls back on the dump and the number of items, also for a raw root', () => {
    expect(pageOf(bril(), dropNops).page).to.include('Cost 24 to 21.').and.include('-root.functions[0].instrs[1].op');
    expect(pageOf(rawBril(), turn('mul', 'div')).page).to.include('+root.functions[1].instrs[2].op = \\"div\\"');
  });

  it('shows the dump of a change that print does not show', () => {
    const revalue = { name: 'revalue', run: (fn) => void (fn.instrs[0].value = 3) };
    expect(pageOf(bril({ print }), revalue).page).to.include('+root.functions[0].instrs[0].value = 3');
  });

  it('does not wait for a cost that is a promise', async () => {
    const program = bril({ cost: async () => 1 });
    const report = new HistoryReport(program);
    await runPipelineAsync(program, dropNops, { observers: [report] });
    expect(report.html()).to.include('Cost 24 to 21.');
  });

  it('outlives a pass that leaves what cannot be printed or measured', () => {
    const wreck = { name: 'wreck', run: (fn) => void delete fn.instrs };
    const verify = (fn) => (fn.instrs ? [] : ['no instructions']);
    const { page, failures } = pageOf(bril({ cost, print, verify }), wreck);
    expect([failures.length, page.includes('too broken to print')]).to.eql([3, true]);
  });

  it("uses a dialect's diffs for its program, unless that has a print of its own", () => {
    const load = () => llvm.asProgram(llvm.parse('define void @f() { %x = add i8 1, 1  ret void }'));
    expect(pageOf(load(), 'dce').page).to.include('-  %x = add i8 1, 1');
    const counting = { ...load(), print: (fn) => `${[...fn.walk()].length} operations` };
    expect(pageOf(counting, 'dce').page).to.include('"-2 operations"');
  });
});
