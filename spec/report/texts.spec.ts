import { expect } from 'chai';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { demangle } from '../../lib/external/index.js';
import { capture, Context, runPipeline } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import { HistoryReport } from '../../lib/report/index.js';
import { TextStore } from '../../lib/report/text-store.js';
import { abridge } from '../../lib/report/viewer/abridge.js';
import { History } from '../../lib/report/viewer/history.js';
import { compareLines, pairLines } from '../../lib/report/viewer/line-diff.js';
import { bril, cost, dropNops, nameOf, print, rawBril, turn } from '../support/bril.js';
import { historyIn, record, textsOf } from '../support/history-page.js';
import { FULL } from '../support/pipelines.js';
import { itWith, SHAPES } from '../support/tools.js';

const firstEdit = ({ history }) => textsOf(history, history.attempts[0])[0];
const lines = fc.array(fc.constantFrom('a 1', 'a 2', 'b', 'c', 'd'), { maxLength: 20 });

describe("the history page's texts", () => {
  it('are those that each function had before and after each attempt, and the run', () => {
    const module = llvm.parse(readFileSync(SHAPES));
    const program = llvm.asProgram(module);
    const groups = Array.from(llvm.print(module).matchAll(/^attributes #\d+ = \{ (.*) \}/gm), ([, group]) => group);
    // The page keeps numbers steady, where the printer counts afresh, and spells out groups of attributes.
    const plain = (text) =>
      text
        .trimEnd()
        .replace(/#(\d+)/g, (_, number) => groups[number])
        .replace(/(?<=%|^|\.)\d+\b/gm, '');
    const units = [...program.units()];
    const names = units.map(program.nameOf);
    const snapshot = () => units.map((unit) => (unit.erased ? '' : plain(llvm.print(unit))));
    const attempts = new Map();
    const witness = {
      started: (attempt) => attempts.set(attempt, [snapshot()]),
      decided: (attempt) =>
        attempt.changeCount > 0 ? attempts.get(attempt).push(snapshot()) : attempts.delete(attempt),
    };
    const first = snapshot();
    const report = new HistoryReport(module);
    runPipeline(program, FULL, { observers: [witness, report] });

    const history = historyIn(report.html());
    const text = (version) => plain(history.linesOf(version).join('\n'));
    const changed = (before, after) =>
      names.flatMap((name, at) => (before[at] === after[at] ? [] : [[name, before[at], after[at]]]));
    expect(history.attempts).to.have.length(attempts.size);
    [...attempts.values()].forEach(([before, after], index) => {
      const edits = history.attempts[index].edits.filter(({ part }) => part.isUnit);
      expect(edits.map((edit) => [edit.part.name, text(edit.before), text(edit.after)])).to.have.deep.members(
        changed(before, after),
      );
    });
    expect(names.map((name) => [name, ...history.partNamed(name).text.map(text)])).to.eql(changed(first, snapshot()));
  });

  describe('of globals', () => {
    let history;
    before(() => {
      const module = llvm.parse(
        '@g = internal global i8 0  @dead = internal global i8 1  define ptr @f() { ret ptr @g }',
      );
      const rename = { name: 'rename', scope: 'root', run: () => [...module.walk()][0].result.setName('h') };
      ({ history } = record(llvm.asProgram(module, { passes: [rename] }), 'globaldce,rename'));
    });

    it('show one that is erased', () => {
      expect(textsOf(history, history.attempts[0])).to.eql([['@dead = internal global i8 1', '']]);
    });

    it('follow the renaming of one', () => {
      expect(history.linesOf(history.partNamed('@f').text[1])).to.include('  ret ptr @h');
    });
  });

  it("come from a program's print", () => {
    const recorded = record(bril({ nameOf, cost, print }), [dropNops, turn('mul', 'div')]);
    expect(firstEdit(recorded)).to.eql(['@f\nconst\nnop\nadd a a\nprint b', '@f\nconst\nadd a a\nprint b']);
  });

  it("come from a program's print for a module too", () => {
    const program = llvm.asProgram(llvm.parse('define void @f() { %x = add i8 1, 1  ret void }'));
    const counting = { ...program, print: (fn) => `${[...fn.walk()].length} operations` };
    expect(firstEdit(record(counting, 'dce'))).to.eql(['2 operations', '1 operations']);
  });

  it('describe the changes of an attempt', () => {
    const { history } = record(bril({ nameOf, cost, print }), dropNops);
    expect(history.attempts[0].events).to.eql(['remove array at 1: 1 out, 0 in']);
  });

  it('are outlines of tracked objects without a print', () => {
    const [before, after] = firstEdit(record(bril(), dropNops));
    expect(before.replace('    - {op: "nop"}\n', '')).to.equal(after).and.include('  name: "f"');
  });

  it('are outlines of plain objects without a print', () => {
    expect(firstEdit(record(rawBril(), turn('mul', 'div')))[1]).to.include('{op: "div", dest: "b", args: ["a", "a"]}');
  });

  it('are outlines for a change that print does not show', () => {
    const revalue = { name: 'revalue', run: (fn) => void (fn.instrs[0].value = 3) };
    expect(firstEdit(record(bril({ print }), revalue))[1]).to.include('value: 3');
  });

  it('show a captured tree with links to parents, and the units that a pass on the root drops', () => {
    const context = new Context();
    const root = { rules: [] };
    for (const name of ['a', 'b']) root.rules.push({ name, parent: root, sizes: new Map([['top', 1]]) });
    const edit = (_, body) => capture(context, root, body);
    const program = { context, root, units: () => root.rules, nameOf, edit };
    const { history } = record(program, { name: 'pop', scope: 'root', run: () => root.rules.pop() });
    expect(textsOf(history, history.attempts[0])).to.eql([['{name: "b", parent: <Object>, sizes: {"top": 1}}', '']]);
    expect(history.data.cost).to.deep.include({ unit: 'items', total: [4, 2] });
  });

  it('outlive a pass that leaves what cannot be printed or measured', () => {
    const wreck = { name: 'wreck', run: (fn) => void delete fn.instrs };
    const verify = (fn) => (fn.instrs ? [] : ['no instructions']);
    const recorded = record(bril({ cost, print, verify }), wreck);
    expect(recorded.result.failures).to.have.length(3);
    expect(firstEdit(recorded)[1]).to.include('too broken to print');
  });

  it('come back from the store as they went in', () => {
    fc.assert(
      fc.property(fc.array(lines), (texts) => {
        const store = new TextStore();
        const ids = texts.map((text) => store.add(0, text.join('\n')));
        const history = new History({
          parts: [],
          passes: [],
          attempts: [],
          strings: store.strings,
          versions: store.versions,
        });
        expect(ids.map((id) => history.linesOf(id))).to.eql(texts);
      }),
    );
  });

  it('are compared without losing a line, or calling different lines the same', () => {
    fc.assert(
      fc.property(lines, lines, (before, after) => {
        const stretches = compareLines(before, after);
        const rows = stretches.flatMap(pairLines);
        expect(rows.flatMap((row) => row.before?.text ?? [])).to.eql(before);
        expect(rows.flatMap((row) => row.after?.text ?? [])).to.eql(after);
        const same = stretches.filter(({ isChanged }) => !isChanged);
        const sideOf = (side) => same.flatMap((stretch) => stretch[side].map(({ text }) => text));
        expect(sideOf('before')).to.eql(sideOf('after'));
      }),
    );
  });

  itWith('llvm-cxxfilt-22', 'have names of C++ and Rust demangled', () => {
    const names = {
      '@_ZN2ns5twiceEi': 'ns::twice(int)',
      '@_ZN60_$LT$alloc..string..String$u20$as$u20$core..fmt..Display$GT$3fmt17h0123456789abcdefE':
        '<alloc::string::String as core::fmt::Display>::fmt',
      '@_RNvCs1234_5words4main': 'words::main',
      '@_Znothing': '@_Znothing',
      '@i': '@i',
      '@two\nlines': '@two\nlines',
    };
    expect(demangle(Object.keys(names))).to.eql(Object.values(names));
  });

  const PAIR = 'std::pair<int, std::allocator<int>>';
  for (const [name, abridged = name] of [
    [`std::vector<${PAIR}>::operator<<(${PAIR}) const`, 'std::vector<…>::operator<<(…) const'],
    [`${PAIR}* library::version_1::detail::parser<${PAIR}>::parse(bool)`, '…::parser<…>::parse(bool)'],
    ['f<int>(char)'],
    ['<alloc::string::String as core::fmt::Display>::fmt'],
    ['(anonymous namespace)::g()'],
  ]) {
    it(`have ${abridged} as the short form of a name`, () => expect(abridge(name)).to.equal(abridged));
  }
});
