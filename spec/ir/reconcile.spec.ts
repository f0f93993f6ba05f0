import { expect } from 'chai';
import * as fc from 'fast-check';
import { applyEdits, editScript, llvmModule, mlirModule } from '../../lib/fuzz/index.js';
import { JournalWriter, replayJournal } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { load } from '../support/ir.js';
import { fixture } from '../support/tools.js';

const RUNS = { numRuns: Number(process.env.RECONCILE_RUNS ?? 20) };

/** Reconciles, and checks the text, the journal, a second run and the revert. */
function check(text, dialect, source) {
  const ir = load(text, dialect);
  const before = ir.snapshot();
  const wanted = dialect.print(source);
  let journal = '';
  const writer = new JournalWriter(ir.module, dialect.journalCodec, (line) => (journal += line));
  const checkpoint = ir.tracker.checkpoint();
  dialect.reconcile(ir.module, source);
  expect(dialect.print(ir.module)).to.equal(wanted);
  expect(dialect.print(source)).to.equal(wanted);
  expect(dialect.verify(ir.module).length).to.equal(dialect.verify(source).length);

  const count = ir.events.length;
  dialect.reconcile(ir.module, source);
  expect(ir.events.length).to.equal(count);
  checkpoint.accept();
  writer.close();

  const replayed = dialect.parse(text);
  replayJournal(replayed, dialect.journalCodec, journal);
  expect(dialect.print(replayed)).to.equal(wanted);
  if (count > 0) ir.tracker.undo();
  ir.expectAt(before);
}

function namesRemovedGlobal(module) {
  const values = [...module.walk()].flatMap((op) => op.operands.flatMap((value) => value.references ?? value));
  return values.some(({ definition }) => definition && !module.contains(definition));
}

describe('reconcile, for any module', () => {
  const TEXTS = [
    ['language.ll', llvm, fc.constant(fixture('language.ll'))],
    ['debug.ll', llvm, fc.constant(fixture('debug.ll'))],
    ['typed-pointers.ll', llvm, fc.constant(fixture('typed-pointers.ll'))],
    ['random LLVM IR', llvm, llvmModule({ maxStatements: 6 })],
    ['generic.mlir', mlir, fc.constant(fixture('generic.mlir'))],
    ['random MLIR', mlir, mlirModule()],
  ];

  for (const [name, dialect, texts] of TEXTS) {
    it(`gives the text of a randomly edited copy of ${name}, replays, and reverts exactly`, () => {
      const property = fc.property(texts, editScript(), fc.boolean(), (text, script, staysValid) => {
        const copy = dialect.parse(text);
        applyEdits(copy, script, { keepValid: staysValid ? dialect.verify : undefined });
        // A copy that uses something which has left it has no text that could be read.
        fc.pre(!/[%@^]<[^>]*>/.test(dialect.print(copy)) && !namesRemovedGlobal(copy));
        check(text, dialect, copy);
      });
      fc.assert(property, RUNS);
    });
  }

  for (const [name, dialect, texts] of TEXTS.filter(([name]) => name.startsWith('random'))) {
    it(`turns ${name} into any other`, () => {
      const property = fc.property(texts, texts, (text, other) => check(text, dialect, dialect.parse(other)));
      fc.assert(property, RUNS);
    });
  }

  it('tells apart blocks that share a name', () => {
    const text = 'define void @f() { entry: br label %next  next: ret void }';
    const copy = llvm.parse(text);
    const [, next] = llvm.findGlobal(copy, 'f').regions[0].blocks;
    for (let count = 0; count < 2; count++) next.clone().insertAfter(next);
    check(text, llvm, copy);
  });

  for (const [name, dialect] of TEXTS.filter(([name]) => !name.startsWith('random'))) {
    it(`builds ${name} from nothing`, () => check('', dialect, dialect.parse(fixture(name))));
    it(`takes ${name} down to nothing`, () => check(fixture(name), dialect, dialect.parse('')));
  }
});
