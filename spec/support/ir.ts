import { expect } from 'chai';
import { differenceBetween, snapshotIr } from '../../lib/fuzz/index.js';
import { EditError, Tracker } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';

export const LOOP = `@g = global i32 0
@table = global [2 x ptr] [ptr @g, ptr getelementptr (i8, ptr @g, i64 4)]
@h = global i32 1

define i32 @f(i32 %a, i32 %b) {
entry:
  %x = add nsw i32 %a, %b
  %y = mul i32 %x, %x
  %z = sub i32 %x, %a
  %unused = xor i32 %x, 1
  switch i32 %a, label %exit [
    i32 1, label %one
    i32 2, label %two
    i32 3, label %loop
    i32 4, label %exit
  ]

one:
  br label %exit

two:
  store i32 %y, ptr @g, align 4
  br label %next

next:
  %only = phi i32 [ %z, %two ]
  br label %exit

loop:
  %i = phi i32 [ 0, %entry ], [ %step, %loop ]
  %step = add i32 %i, 1
  %done = icmp eq i32 %step, %b
  br i1 %done, label %exit, label %loop

exit:
  %r = phi i32 [ %x, %entry ], [ %x, %entry ], [ %y, %one ], [ %only, %next ], [ %step, %loop ]
  ret i32 %r
}
`;

/** Parses a module, and finds its nodes by name. */
export function load(text = LOOP, dialect = llvm) {
  const module = dialect.parse(text);
  const { context } = module;
  const named = new Map();
  for (const op of module.walk()) {
    const blocks = op.regions.flatMap((region) => region.blocks);
    for (const node of [...op.results, ...blocks, ...blocks.flatMap((block) => block.arguments)]) {
      if (!named.has(node.name)) named.set(node.name, node);
    }
  }
  const value = (name) => named.get(name) ?? expect.fail(`nothing is named ${name}`);
  const events = [];
  context.changes$.subscribe((change) => events.push(change));
  const snapshot = () => snapshotIr(module, dialect.print);
  const expectAt = (state) => expect(differenceBetween(state, snapshot())).to.equal(undefined);
  const tracker = Tracker.of(context);
  return {
    module,
    context,
    tracker,
    events,
    value,
    block: value,
    op: (name) => value(name).definition,
    int: (number) => llvm.Constants.of(context).integer(llvm.Types.of(context).i32, number),
    text: () => dialect.print(module),
    problems: () => dialect.verify(module).map((problem) => problem.message),
    snapshot,
    expectAt,

    /** Puts an edit through revert, apply, undo and redo, and returns the text that it leaves in place. */
    roundTrip(edit) {
      const before = snapshot();
      const checkpoint = tracker.checkpoint();
      edit();
      const text = dialect.print(module);
      expect(checkpoint.changeCount, 'changes').to.be.greaterThan(0);
      checkpoint.revert();
      expectAt(before);
      tracker.transact(() => tracker.apply(checkpoint.changes));
      const after = snapshot();
      expect(after.text).to.equal(text);
      tracker.undo();
      expectAt(before);
      tracker.redo();
      expectAt(after);
      return text;
    },

    expectRefused(code, message, edit) {
      const [before, count] = [snapshot(), events.length];
      expect(edit).to.throw(EditError, message).with.property('code', code);
      expect(events).to.have.length(count);
      expectAt(before);
    },
  };
}
