/* `overflow.spec.ts` runs these in a process of their own, where every frame has a fixed size. */
import { expect } from 'chai';
import { instructionCount, JournalWriter, replayJournal, runPipeline } from '../../../lib/index.js';
import * as llvm from '../../../lib/llvm/index.js';
import { load } from '../../support/ir.js';

const WORDS_PER_FRAME = 16;

/** Runs `work` with about this many words of stack left, and gives what it threw, if anything. */
function withRoom(words, work) {
  let framesToLeave = Math.floor(words / WORDS_PER_FRAME);
  const padding = Array(WORDS_PER_FRAME - (words % WORDS_PER_FRAME));
  let thrown;
  const descend = () => {
    try {
      descend();
    } catch (overflow) {
      if (framesToLeave-- > 0) throw overflow;
      try {
        work(...padding);
      } catch (error) {
        thrown = error;
      }
    }
  };
  // Mocha asks for whole stack traces, which at this depth would take most of the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  descend();
  Error.stackTraceLimit = stackTraceLimit;
  return thrown;
}

const WORDS_FOR_ONE_CALL = 60;

/** Most work needs a few hundred words, but compiling a function on its first call needs thousands. */
const moreThan = (words) => words + 23 + Math.floor(words / 6);

/** Gives `round` more and more room for its work, until that is enough. It has run once before, to be compiled. */
function withEachRoom(round) {
  round((work) => work());
  let overflows = 0;
  for (let words = 0, isEnough = false; !isEnough; words = moreThan(words)) {
    round((work) => {
      const error = withRoom(words, work);
      isEnough = error === undefined;
      if (isEnough) return;
      if (!(error instanceof RangeError)) throw error;
      overflows++;
    });
  }
  expect(overflows).to.be.greaterThan(0);
}

const MODULE = `define i32 @f(i32 %a, i32 %b) {
entry:
  %x = add i32 %a, 0
  %y = select i1 true, i32 %x, i32 %x
  br label %next
next:
  %z = mul i32 %y, %x
  ret i32 %z
}`;

describe('a stack that really runs out', () => {
  function start() {
    const ir = load(MODULE);
    const [x, z, a, next] = [ir.op('x'), ir.op('z'), ir.value('a'), ir.block('next')];
    const edit = () => {
      z.setOperand(0, a);
      x.replaceWith(a);
      next.mergeIntoPredecessor();
    };
    const expectCountsTrue = () => expect(instructionCount(ir.module)).to.equal([...ir.op('f').walk()].length);
    expectCountsTrue();
    return { ...ir, edit, expectCountsTrue, before: ir.snapshot() };
  }

  it('in an edit leaves a log that reverts exactly', () =>
    withEachRoom((squeeze) => {
      const { tracker, edit, before, expectAt, expectCountsTrue } = start();
      const checkpoint = tracker.checkpoint();
      squeeze(edit);
      expectCountsTrue();
      checkpoint.revert();
      expectAt(before);
    }));

  for (const move of ['undo', 'redo']) {
    it(`in ${move} ends at one end of it`, () =>
      withEachRoom((squeeze) => {
        const { tracker, edit, before, snapshot, expectAt } = start();
        tracker.transact(edit);
        const after = snapshot();
        if (move === 'redo') tracker.undo();
        squeeze(() => tracker[move]());
        expectAt(tracker.canUndo ? after : before);
      }));
  }

  it('in apply, or in a revert, leaves nothing of a transaction that is not kept', () =>
    withEachRoom((squeeze) => {
      const { tracker, edit, before, expectAt, expectCountsTrue } = start();
      const attempt = tracker.checkpoint();
      edit();
      attempt.revert();
      squeeze(() => tracker.transact(() => tracker.apply(attempt.changes), { keepIf: () => false }));
      expect(tracker.depth).to.equal(0);
      expectAt(before);
      expectCountsTrue();
    }));

  it('in a pipeline leaves no checkpoint open, and all or nothing of a pass', () =>
    withEachRoom((squeeze) => {
      const { module, tracker, edit, before, expectAt, expectCountsTrue } = start();
      const program = llvm.asProgram(module);
      squeeze(() => {
        const { failures } = runPipeline(program, { name: 'edit', run: edit });
        if (failures.length > 0) throw failures[0].error;
      });
      expect(tracker.depth).to.equal(0);
      expectCountsTrue();
      if (tracker.canUndo) tracker.undo();
      expectAt(before);
    }));

  it('while a checkpoint is disposed of still reverts it', () =>
    withEachRoom((squeeze) => {
      const { tracker, edit, before, expectAt } = start();
      squeeze(() => {
        // A dispose that there is no room to call can do nothing, so the work starts only with room for that one call.
        Reflect.apply(Boolean, undefined, Array(WORDS_FOR_ONE_CALL));
        const checkpoint = tracker.checkpoint();
        try {
          edit();
        } finally {
          checkpoint[Symbol.dispose]();
        }
      });
      expect(tracker.depth).to.equal(0);
      expectAt(before);
    }));

  it('leaves a journal that replays to the same text, or that says it has failed', () =>
    withEachRoom((squeeze) => {
      const { module, tracker, edit, text } = start();
      let journal = '';
      const writer = new JournalWriter(module, llvm.journalCodec, (line) => (journal += line));
      squeeze(() => {
        tracker.transact(edit);
        tracker.undo();
        tracker.redo();
      });
      try {
        writer.close();
      } catch (error) {
        expect(error).to.be.instanceOf(RangeError);
        expect(journal).not.to.include('"end"');
        return;
      }
      const copy = llvm.parse(MODULE);
      replayJournal(copy, llvm.journalCodec, journal);
      expect(llvm.print(copy)).to.equal(text());
    }));
});
