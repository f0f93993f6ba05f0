import { expect } from 'chai';
import * as fc from 'fast-check';
import { applyEdits, checkHistory, edit, editableIr, editScript, historyCommands } from '../../../lib/fuzz/index.js';
import * as llvm from '../../../lib/llvm/index.js';
import * as mlir from '../../../lib/mlir/index.js';
import { load, LOOP } from '../../support/ir.js';
import { Mirror } from '../../support/mirror.js';
import { fixture } from '../../support/tools.js';

const MODULES = [
  ['a loop', LOOP, llvm],
  ['every instruction', fixture('language.ll'), llvm],
  ['debug information', fixture('debug.ll'), llvm],
  ['MLIR', fixture('generic.mlir'), mlir],
];
const RUNS = { numRuns: 200 };

for (const [title, text, dialect] of MODULES) {
  describe(`the laws, on random edits to ${title}`, () => {
    it('exact, ordered, atomic: checkpoints and history agree with a model that keeps snapshots', async () => {
      await fc.assert(
        fc.property(historyCommands(edit()), (commands) =>
          checkHistory(editableIr(dialect.parse(text), dialect.print), commands),
        ),
        RUNS,
      );
    });

    it('no trace: a reverted attempt changes nothing that later edits print', async () => {
      const property = fc.property(editScript(), editScript(), (attempt, later) => {
        const [tried, fresh] = [load(text, dialect), load(text, dialect)];
        tried.tracker.transact(() => (applyEdits(tried.module, attempt), tried.text()), { keepIf: () => false });
        for (const { module } of [tried, fresh]) applyEdits(module, later);
        expect(tried.text()).to.equal(fresh.text());
      });
      await fc.assert(property, RUNS);
    });

    it('complete: a mirror can be kept from events alone', async () => {
      const property = fc.property(editScript(), editScript(), (kept, reverted) => {
        const { module, tracker } = load(text, dialect);
        const mirror = new Mirror(module);
        applyEdits(module, kept);
        const checkpoint = tracker.checkpoint();
        applyEdits(module, reverted);
        expect(mirror.findDifference()).to.equal(undefined);
        checkpoint.revert();
        expect(mirror.findDifference()).to.equal(undefined);
      });
      await fc.assert(property, RUNS);
    });

    it('verifying only what changed finds a problem exactly when verifying everything does', async () => {
      const property = fc.property(editScript({ maxLength: 3 }), (script) => {
        const { module, tracker } = load(text, dialect);
        const checkpoint = tracker.checkpoint();
        applyEdits(module, script);
        const [all, changed] = [dialect.verify(module), dialect.asProgram(module).verify(module, checkpoint.changes)];
        expect(changed.length > 0, all[0]?.message).to.equal(all.length > 0);
      });
      await fc.assert(property, RUNS);
    });
  });
}
