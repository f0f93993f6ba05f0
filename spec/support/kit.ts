import { expect } from 'chai';
import { JournalWriter, replayJournal } from '../../lib/index.js';
import { journalCodec, parse, print } from '../../lib/llvm/index.js';
import { load } from './ir.js';

/**
 * The text after `edit`, which gets what `load` gives. The result must verify, revert and redo exactly, and replay from a
 * journal.
 */
export function edited(text, edit) {
  const ir = load(text);
  let journal = '';
  const writer = new JournalWriter(ir.module, journalCodec, (line) => (journal += line));
  const after = ir.roundTrip(() => edit(ir));
  writer.close();
  expect(ir.problems()).to.eql([]);
  const fresh = parse(text);
  replayJournal(fresh, journalCodec, journal);
  expect(print(fresh)).to.equal(after);
  return after;
}
