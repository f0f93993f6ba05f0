import { expect } from 'chai';
import * as fc from 'fast-check';
import { applyEdits, editScript } from '../../../lib/fuzz/index.js';
import { JournalError, JournalWriter, replayJournal, Tracker } from '../../../lib/index.js';
import * as llvm from '../../../lib/llvm/index.js';
import * as mlir from '../../../lib/mlir/index.js';
import { load, LOOP } from '../../support/ir.js';
import { fixture } from '../../support/tools.js';

function record(source, dialect, work) {
  const ir = load(source, dialect);
  let journal = '';
  const writer = new JournalWriter(ir.module, dialect.journalCodec, (line) => (journal += line));
  work(ir);
  writer.close();
  return { journal, text: ir.text() };
}

function replay(source, dialect, journal, options = {}) {
  const module = dialect.parse(source);
  return { module, ...replayJournal(module, dialect.journalCodec, journal, options), text: dialect.print(module) };
}

describe('the journal', () => {
  const ACTIONS = {
    keep: ({ tracker, module }, script) => tracker.transact(() => applyEdits(module, script)),
    drop: ({ tracker, module }, script) => tracker.transact(() => applyEdits(module, script), { keepIf: () => false }),
    loose: ({ module }, script) => applyEdits(module, script),
    undo: ({ tracker }) => tracker.undo(),
    jump: ({ tracker }, script) => tracker.goTo(tracker.steps[script.length % tracker.steps.length]),
  };
  const histories = fc.array(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), editScript()), { maxLength: 6 });

  for (const [name, dialect] of [
    ['language.ll', llvm],
    ['debug.ll', llvm],
    ['typed-pointers.ll', llvm],
    ['generic.mlir', mlir],
  ]) {
    it(`replays random edits, undos and jumps on ${name} byte for byte, and can undo back to the input`, async () => {
      const property = fc.property(histories, (history) => {
        const play = (actions) =>
          record(fixture(name), dialect, (ir) => actions.forEach(([action, script]) => ACTIONS[action](ir, script)));
        const { journal, text } = play(history);
        const { module, ...replayed } = replay(fixture(name), dialect, journal);
        expect(replayed).to.include({ text, warning: undefined });
        while (Tracker.of(module.context).undo());
        expect(dialect.print(module)).to.equal(fixture(name));
        expect(play(history.map(([action, script]) => [action, action === 'drop' ? [] : script])).journal).to.equal(
          journal,
        );
      });
      await fc.assert(property, { numRuns: 60 });
    });
  }

  it('brings along a function from another module of the context, with its types and metadata', () => {
    const { journal, text } = record(LOOP, llvm, ({ module, context }) => {
      for (const [name, member] of [
        ['debug.ll', 'f'],
        ['typed-pointers.ll', 'walk'],
        ['language.ll', 'arithmetic'],
      ]) {
        const op = llvm.findGlobal(llvm.parse(fixture(name), { context }), member);
        op.result.setName(name);
        op.moveToEnd(module.regions[0].first);
      }
    });
    expect(text).to.include('!DILocalVariable');
    expect(replay(LOOP, llvm, journal).text).to.equal(text);
  });

  for (const [input, dialect] of [
    ['input.ll', llvm],
    ['input.mlir', mlir],
  ]) {
    it(`replays the committed version 1 journal for ${input}`, () => {
      const [source, journal, expected] = [input, `${input}.jsonl`, `${input}.expected`].map((name) =>
        fixture(`journal-v1/${name}`),
      );
      expect(replay(source, dialect, journal).text).to.equal(expected);
    });
  }

  describe('of three steps', () => {
    const renames = ({ tracker, value }) =>
      ['one', 'two', 'three'].forEach((label) => tracker.transact(() => value('x').setName(label), { label }));
    const { journal } = record(LOOP, llvm, renames);
    const lines = journal.split('\n');

    it('stops at the input for step 0', () => {
      expect(replay(LOOP, llvm, journal, { to: 0 }).text).to.equal(LOOP);
    });

    it('stops at a step, which keeps its label', () => {
      const { module, text } = replay(LOOP, llvm, journal, { to: 2 });
      expect(text).to.include('%two =');
      expect(Tracker.of(module.context).currentStep.label).to.equal('two');
    });

    it('refuses to stop at a step that it does not have', () => {
      expect(() => replay(LOOP, llvm, journal, { to: 4 })).to.throw(JournalError, 'there is no step 4: the last is 3');
    });

    it('replays its whole steps, with a warning, wherever it is cut off', () => {
      for (let length = lines[0].length; length < journal.length - 1; length += 7) {
        const { steps, warning } = replay(LOOP, llvm, journal.slice(0, length));
        expect(steps).to.equal(journal.slice(0, length + 1).split('\n').length - 2);
        expect(warning).to.include('cut off');
      }
    });

    it('replays its whole steps when a crash cuts a character in two', () => {
      const bytes = Buffer.from(record(LOOP, llvm, ({ value }) => value('x').setName('größe€')).journal);
      const endOfStep = bytes.lastIndexOf('\n', -2);
      for (let length = bytes.indexOf('\n') + 1; length < bytes.length - 1; length++) {
        const { steps, warning } = replay(LOOP, llvm, bytes.subarray(0, length));
        expect(steps).to.eql(length < endOfStep ? 0 : 1);
        expect(warning).to.include('cut off');
      }
    });

    it('replays its whole steps when a crash leaves zeros behind', () => {
      const bytes = Buffer.concat([Buffer.from(`${lines[0]}\n${lines[1]}\n`), Buffer.alloc(512)]);
      expect(replay(LOOP, llvm, bytes).steps).to.equal(1);
    });

    it('may be larger than a source file (long)', () => {
      const padded = Buffer.alloc(2 ** 28 + 1, ' ');
      padded.write(journal);
      expect(replay(LOOP, llvm, padded)).to.include({ steps: 3, warning: undefined });
    });

    it('is read with CRLF too', () => expect(replay(LOOP, llvm, journal.replaceAll('\n', '\r\n')).steps).to.equal(3));

    const REFUSALS = [
      ['line 1 of the journal: this journal was written for another input', LOOP.replace('nsw', 'nuw'), journal],
      ['version 3, and needs a newer rewind-ir', LOOP, journal.replace('"version":2', '"version":3')],
      ['not a rewind-ir journal', LOOP, LOOP],
      ['line 3 of the journal: this line is damaged', LOOP, journal.replace('"two"]', '"tvo"]')],
      ['line 3 of the journal: expected step 2', LOOP, lines.toSpliced(2, 1).join('\n')],
      ['line 6 of the journal: there is more after the end', LOOP, journal + journal],
    ];
    for (const [message, source, damaged] of REFUSALS) {
      it(`changes nothing, and says: ${message}`, () => {
        const { module, events } = load(source);
        expect(() => replayJournal(module, llvm.journalCodec, damaged)).to.throw(JournalError, message);
        expect(events).to.eql([]);
      });
    }

    it('leaves the IR whole when writing fails, and reports that on closing', () => {
      const ir = load();
      const writer = new JournalWriter(ir.module, llvm.journalCodec, (line) =>
        JSON.parse(line.includes('"step"') ? '' : line),
      );
      renames(ir);
      expect(() => writer.close()).to.throw(SyntaxError);
      expect(ir.value('x').name).to.equal('three');
      expect(ir.problems()).to.eql([]);
    });
  });
});
