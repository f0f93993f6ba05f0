import { expect } from 'chai';
import { JournalWriter, replayJournal, runPipeline, summarize, track, Tracker } from '../../lib/index.js';
import { asProgram, journalCodec, parse, print } from '../../lib/mlir/index.js';

const TEXT = `"func.func"() <{sym_name = "f"}> ({
  %a = "arith.constant"() : () -> f64
  %b = "arith.constant"() : () -> f64
  "func.return"(%a, %b) : (f64, f64) -> ()
}) : () -> ()`;
const constantsIn = (module) => [...module.walk()].filter(({ name }) => name === 'arith.constant');

describe('a number in an attribute', () => {
  const NUMBERS = { '-0': -0, NaN, '-Infinity': -Infinity, '18446744073709551617': 2n ** 64n + 1n };
  for (const [text, number] of Object.entries(NUMBERS)) {
    it(`is ${text} exactly, also in print and after a replay`, () => {
      const module = parse(TEXT);
      const lines = [];
      const writer = new JournalWriter(module, journalCodec, (line) => lines.push(line));
      Tracker.of(module.context).transact(() => {
        for (const value of [[0], [number]]) constantsIn(module)[0].setAttribute('value', value);
      });
      writer.close();
      const replayed = parse(TEXT);
      replayJournal(replayed, journalCodec, lines.join(''));
      expect(constantsIn(replayed)[0].attribute('value')).to.eql([number]);
      expect(print(replayed)).to.include(`value = [${text}]`);
    });
  }

  for (const [left, right, count] of [
    [0, -0, 2],
    [1, 1n, 2],
    [NaN, NaN, 1],
    [5n, 5n, 1],
  ]) {
    it(`lets early-cse leave ${count} of ${typeof left} ${left} and ${typeof right} ${right}`, () => {
      const module = parse(TEXT);
      for (const [index, op] of constantsIn(module).entries()) op.setAttribute('value', [left, right][index]);
      runPipeline(asProgram(module), 'early-cse');
      expect(constantsIn(module)).to.have.lengthOf(count);
    });
  }
});

describe('summarize', () => {
  it("refuses changes to a user's own objects", () => {
    const { context } = parse('');
    const checkpoint = Tracker.of(context).checkpoint();
    track(context, []).push(1);
    expect(() => summarize(checkpoint.changes)).to.throw(TypeError, 'isIrChange');
  });
});
