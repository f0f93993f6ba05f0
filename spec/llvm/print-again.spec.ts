import { expect } from 'chai';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { applyEdits, editScript } from '../../lib/fuzz/index.js';
import { RevertMismatchError, Tracker } from '../../lib/index.js';
import { cachedForContents } from '../../lib/ir/analysis/contents-cache.js';
import { asOneOfManyTests } from '../../lib/ir/analysis/repeated-prints.js';
import { findGlobal, MetadataNode, parse, print, Types } from '../../lib/llvm/index.js';

const SAMPLE = `@0 = global i32 0
@1 = global ptr blockaddress(@f, %2)
@g = global ptr @0, !kind !0

define i32 @f(i32 %0) #0 {
  br label %2, !kind !1
2:
  %3 = load i32, ptr @0, !kind !{!"in place"}
  store ptr @g, ptr @1
  ret i32 %3
}

define i32 @h(i32 %a) #1 {
  %b = call i32 @f(i32 %a) #0, !kind !2
  store ptr blockaddress(@f, %2), ptr @g
  ret i32 %b
}

attributes #0 = { nounwind }
attributes #1 = { cold }

!0 = !{!"plain"}
!1 = !{ptr @g}
!2 = !{!0, !1}
`;
const SOURCES = [SAMPLE, readFileSync('spec/fixtures/debug.ll', 'utf8')];

/** A print that is asked for positions uses nothing that has been kept. */
const afresh = (module) => print(module, { positions: new Map() });
const expectSame = (module) => expect(print(module)).to.equal(afresh(module));
const firstOf = (module, name) => findGlobal(module, name).regions[0].first.first;

function printedTwice() {
  const module = parse(SAMPLE);
  print(module);
  print(module);
  return module;
}

describe('printing a module again', () => {
  const pickFrom = (items, index) => items[index % items.length];
  const STEPS = {
    edit: ({ module, script }) => applyEdits(module, script),
    checkpoint: ({ tracker, open }) => open.push(tracker.checkpoint()),
    revert: ({ open }) => open.pop()?.revert(),
    accept: ({ open }) => open.pop()?.accept(),
    undo: ({ tracker }) => tracker.canUndo && tracker.undo(),
    redo: ({ tracker }) => tracker.canRedo && tracker.redo(),
    lookBack: ({ module, tracker, open }) => tracker.lookBack(open.at(-1)?.changes ?? [], () => expectSame(module)),
    renameGlobal({ module, index }) {
      const globals = module.regions[0].blocks.flatMap((block) => block.operations).flatMap((op) => op.results);
      const name = index % 2 === 0 ? undefined : `new ${index}`;
      if (!findGlobal(module, name)) pickFrom(globals, index >> 1)?.setName(name);
    },
    attach: ({ module, index }) =>
      pickFrom([...module.walk()], index)?.setAttribute('!new', MetadataNode.tuple(module.context, [`${index}`])),
    dropTable: ({ module, index }) => module.setAttribute(pickFrom(['metadata', 'attributeGroups'], index), undefined),
    moveCode: ({ module, index }) => module.setAttribute('dataLayout', `P${index % 2}`),
  };
  const step = fc.record({
    kind: fc.constantFrom('edit', 'edit', 'checkpoint', 'revert', ...Object.keys(STEPS)),
    script: editScript({ maxLength: 4 }),
    index: fc.nat(999),
    check: fc.constantFrom('none', 'plain', 'on trial', 'on trial'),
  });

  it('always equals a fresh print', async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...SOURCES),
      fc.array(step, { maxLength: 30, size: 'max' }),
      async (source, steps) => {
        const module = parse(source);
        const state = { module, tracker: Tracker.of(module.context), open: [] };
        await asOneOfManyTests(module, async () => expectSame(module));
        for (const { kind, check, ...picks } of steps) {
          STEPS[kind]({ ...state, ...picks });
          if (check === 'plain') expectSame(module);
          if (check === 'on trial') await asOneOfManyTests(module, async () => expectSame(module));
        }
      },
    );
    await fc.assert(property, { numRuns: 200 });
  });

  it('reads only the function that has changed', () => {
    const module = printedTwice();
    Object.defineProperty(firstOf(module, 'f'), 'name', { get: () => expect.fail('@f was read') });
    firstOf(module, 'h').result.setName('renamed');
    findGlobal(module, 'g').result.setName('other');
    expect(print(module)).to.include('%renamed = call').and.include('store ptr @other, ptr @1');
  });

  it('keeps nothing of a single print', () => {
    const module = parse(SAMPLE);
    module.context.watch = () => expect.fail('it listens');
    print(module);
  });

  it('follows the type of a global', () => {
    const module = printedTwice();
    findGlobal(module, 'g').result.setType(Types.of(module.context).pointer(3));
    expect(print(module)).to.include('store ptr addrspace(3) @g');
  });

  it('prints an attribute that looks like a hole as it is', () => {
    const module = printedTwice();
    firstOf(module, 'h').setAttribute('callingConvention', '\x000\x00');
    expectSame(module);
  });

  it('keeps nothing of a module that is still being read', () => {
    const printParent = (op) => op.parent.parent && print(op.parent.parent);
    expect(print(parse(SAMPLE, { onOperation: printParent }))).to.equal(print(parse(SAMPLE)));
  });

  it('lets checkReverts see a revert that is not exact', () => {
    const module = printedTwice();
    const tracker = new Tracker(module.context, { checkReverts: () => print(module) });
    const checkpoint = tracker.checkpoint();
    const call = firstOf(module, 'h');
    call.setAttribute('tail', 'tail');
    call.result.initName('unrecorded');
    expect(() => checkpoint.revert()).to.throw(RevertMismatchError);
  });
});

describe('cachedForContents', () => {
  it('answers again after a revert only if it may trust that', () => {
    const answers = ['across-reverts', 'until-changed'].map((lifetime) => {
      const module = parse(SAMPLE);
      let count = 0;
      const ask = () => cachedForContents(findGlobal(module, 'h'), 'count', lifetime, () => ++count);
      const before = [ask(), ask()];
      const checkpoint = Tracker.of(module.context).checkpoint();
      firstOf(module, 'h').result.setName('c');
      const during = ask();
      checkpoint.revert();
      return [...before, during, ask()];
    });
    expect(answers).to.deep.equal([
      [1, 1, 2, 1],
      [1, 1, 2, 3],
    ]);
  });
});
