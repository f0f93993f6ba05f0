import { expect } from 'chai';
import * as fc from 'fast-check';
import { from, lastValueFrom, Subject, toArray } from 'rxjs';
import { followJournal, JournalError, JournalWriter, replayJournal } from '../../../lib/index.js';
import { fixture } from '../../support/tools.js';
import { SUBJECTS } from './subjects.js';

const keep = ({ tracker, edit }, script, options) => tracker.transact(() => edit(script), options);
const stepAt = ({ steps }, pick) => steps[pick % steps.length];

const MOVES = {
  undo: ({ tracker }) => tracker.undo(),
  redo: ({ tracker }) => tracker.redo(),
  jump: ({ tracker }, _, pick) => tracker.goTo(stepAt(tracker, pick)),
  visit({ tracker }, _, pick) {
    const [position] = stepAt(tracker, pick).positions;
    if (position !== undefined) tracker.goTo(position);
  },
};
const ACTIONS = {
  ...MOVES,
  keep: (copy, script, pick) => keep(copy, script, { label: `edit ${pick}`, metadata: { pick } }),
  merge: (copy, script) => keep(copy, script, { label: 'typing', mergeWithin: Infinity }),
  nest: (copy, script) => copy.tracker.transact(() => script.forEach((edit) => keep(copy, [edit], { label: 'inner' }))),
  drop: (copy, script) => keep(copy, script, { keepIf: () => false }),
  loose: (copy, script) => copy.edit(script),
  clear: ({ tracker }, _, pick) => pick % 4 === 0 && tracker.clearHistory(),
};

const actionsOf = (table, { scripts }) =>
  fc.array(fc.tuple(fc.constantFrom(...Object.keys(table)), scripts, fc.nat(20)), { maxLength: 14, size: 'max' });
const perform = (copy, actions) => actions.forEach(([name, script, pick]) => ACTIONS[name](copy, script, pick));

function record({ open, codec }, actions, copy = open(), options = {}) {
  let journal = '';
  const writer = new JournalWriter(copy.root, codec, (line) => (journal += line), options);
  perform(copy, actions);
  writer.close();
  return { copy, journal };
}

function load({ open, codec }, journal, options = {}) {
  const copy = open();
  return { copy, result: replayJournal(copy.root, codec, journal, options) };
}

/** All that a user can see of a tree and of its history. */
function stateOf({ tracker, text }) {
  const { steps, currentStep, canUndo, canRedo } = tracker;
  const outline = ({ label, metadata, parent, positions }) => [
    label,
    metadata,
    steps.indexOf(parent),
    positions.map(({ label }) => label),
  ];
  return { text: text(), canUndo, canRedo, at: steps.indexOf(currentStep), steps: steps.map(outline) };
}

for (const [name, subject] of Object.entries(SUBJECTS)) {
  describe(`a journal of ${name}`, () => {
    const histories = actionsOf(ACTIONS, subject);
    const numRuns = 250;

    it('loads as a history that answers each further undo, redo and jump as the original does', async () => {
      const property = fc.property(histories, actionsOf(MOVES, subject), (history, moves) => {
        const { copy: original, journal } = record(subject, history);
        const { copy } = load(subject, journal);
        expect(stateOf(copy)).to.eql(stateOf(original));
        for (const move of moves) {
          for (const each of [original, copy]) perform(each, [move]);
          expect(stateOf(copy)).to.eql(stateOf(original));
        }
      });
      await fc.assert(property, { numRuns });
    });

    it('loads its whole steps when it is cut at any byte, and can be continued from there', async () => {
      const property = fc.property(histories, histories, fc.nat(), (history, more, pick) => {
        const whole = Buffer.from(record(subject, history).journal);
        const header = whole.indexOf('\n');
        const length = header + (pick % (whole.length - header + 1));
        const wholeSteps = whole.toString('utf8', 0, length).match(/^\{"step":.*"check":"\w{8}"\}$/gm)?.length ?? 0;
        const { copy, result } = load(subject, whole.subarray(0, length));
        expect(result.steps).to.equal(wholeSteps);
        expect(result.warning !== undefined).to.equal(length < whole.length - 1);
        expect(stateOf(copy)).to.eql(stateOf(load(subject, whole, { to: wholeSteps }).copy));

        const rest = record(subject, more, copy, { continues: result }).journal;
        const reloaded = load(subject, Buffer.concat([whole.subarray(0, length), Buffer.from(rest)]));
        expect(reloaded.result.warning).to.equal(undefined);
        expect(stateOf(reloaded.copy)).to.eql(stateOf(copy));
      });
      await fc.assert(property, { numRuns });
    });

    it('is followed in pieces of any size', async () => {
      const property = fc.asyncProperty(histories, fc.integer({ min: 1, max: 300 }), async (history, size) => {
        const { copy: original, journal } = record(subject, history);
        const bytes = Buffer.from(journal);
        const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const copy = subject.open();
        const results = await lastValueFrom(from(pieces).pipe(followJournal(copy.root, subject.codec), toArray()));
        expect(results).to.have.length(journal.split('\n').length - 3);
        expect(stateOf(copy)).to.eql(stateOf(original));
      });
      await fc.assert(property, { numRuns: 15 });
    });

    it('opens as it was committed in version 2', () => {
      const file = `journal-v2/${name.replaceAll(' ', '-')}`;
      const { copy } = load(subject, fixture(`${file}.jsonl`));
      expect(JSON.parse(JSON.stringify(stateOf(copy)))).to.eql(JSON.parse(fixture(`${file}.expected`)));
    });
  });
}

describe('following a journal', () => {
  const subject = SUBJECTS['tracked objects'];
  const pushes = [1, 2, 3].map((pick) => ['keep', [[5, pick, pick]], pick]);
  const { journal } = record(subject, pushes);
  const lines = journal.split(/(?<=\n)/);

  function follow(pieces) {
    const seen = [];
    const source = new Subject();
    source.pipe(followJournal(subject.open().root, subject.codec)).subscribe({
      next: ({ steps, warning }) => seen.push(warning ?? steps),
      error: (error) => seen.push(error instanceof JournalError && error.message),
    });
    for (const piece of pieces) source.next(piece);
    return { seen, source };
  }

  it('applies each step as soon as its line is there', () => expect(follow(lines.slice(0, 3)).seen).to.eql([1, 2]));

  it('warns if the source ends first', () => {
    const { seen, source } = follow(lines.slice(0, 2));
    source.complete();
    expect(seen).to.eql([1, 'the journal is cut off at line 3; its 1 whole steps were replayed']);
  });

  for (const [fault, given, message] of [
    ['missing', lines.toSpliced(2, 1), 'expected step 2: a line is missing or repeated'],
    ['changed', lines.with(2, lines[2].replace('edit', 'edat')), 'this line is damaged'],
    ['torn', lines.with(2, `${lines[2].slice(0, 20)}\n`), 'this line is damaged'],
  ]) {
    it(`stops at a line that is ${fault}`, () => {
      expect(follow(given).seen).to.eql([1, `line 3 of the journal: ${message}`]);
    });
  }
});
