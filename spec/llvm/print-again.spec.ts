import { expect } from 'chai';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { applyEdits, editScript } from '../../lib/fuzz/index.js';
import { RevertMismatchError, Tracker } from '../../lib/index.js';
import { cachedForContents } from '../../lib/ir/analysis/cache.js';
import { findGlobal, MetadataNode, parse, print, printerFor, Types } from '../../lib/llvm/index.js';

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

const firstOf = (module, name) => findGlobal(module, name).regions[0].first.first;

/** A module whose printer has printed it once. */
function printed(source = SAMPLE) {
  const module = parse(source);
  const printAgain = printerFor(module);
  printAgain();
  return { module, printAgain, expectSame: () => expect(printAgain()).to.equal(print(module)) };
}

describe('printing a module again', () => {
  const pickFrom = (items, index) => items[index % items.length];
  const ACTIONS = {
    edit: ({ module, script }) => applyEdits(module, script),
    checkpoint: ({ tracker, open }) => open.push(tracker.checkpoint()),
    revert: ({ open }) => open.pop()?.revert(),
    accept: ({ open }) => open.pop()?.accept(),
    undo: ({ tracker }) => tracker.canUndo && tracker.undo(),
    redo: ({ tracker }) => tracker.canRedo && tracker.redo(),
    lookBack: ({ tracker, open, expectSame }) => tracker.lookBack(open.at(-1)?.changes ?? [], expectSame),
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
  const action = fc.record({
    kind: fc.constantFrom('edit', 'edit', 'checkpoint', 'revert', ...Object.keys(ACTIONS)),
    script: editScript({ maxLength: 4 }),
    index: fc.nat(999),
    isChecked: fc.boolean(),
  });

  it('always equals a fresh print', async () => {
    const actions = fc.array(action, { maxLength: 30, size: 'max' });
    const property = fc.property(fc.constantFrom(...SOURCES), actions, (source, list) => {
      const { module, expectSame } = printed(source);
      const state = { module, expectSame, tracker: Tracker.of(module.context), open: [] };
      for (const { kind, isChecked, ...picks } of list) {
        ACTIONS[kind]({ ...state, ...picks });
        if (isChecked) expectSame();
      }
    });
    await fc.assert(property, { numRuns: 200 });
  });

  it('reads only the function that has changed', () => {
    const { module, printAgain } = printed();
    Object.defineProperty(firstOf(module, 'f'), 'name', { get: () => expect.fail('@f was read') });
    firstOf(module, 'h').result.setName('renamed');
    expect(printAgain()).to.include('%renamed = call');
  });

  it('is not what print does, which keeps nothing', () => {
    const module = parse(SAMPLE);
    module.context.watch = () => expect.fail('it listens');
    expect(print(module)).to.equal(print(module));
  });

  it('follows the type of a global', () => {
    const { module, printAgain } = printed();
    findGlobal(module, 'g').result.setType(Types.of(module.context).pointer(3));
    expect(printAgain()).to.include('store ptr addrspace(3) @g');
  });

  it('prints an attribute that looks like a hole as it is', () => {
    const { module, expectSame } = printed();
    firstOf(module, 'h').setAttribute('callingConvention', '\x000\x00');
    expectSame();
  });

  it('lets checkReverts see a revert that is not exact', () => {
    const { module, printAgain } = printed();
    const checkpoint = new Tracker(module.context, { checkReverts: printAgain }).checkpoint();
    const call = firstOf(module, 'h');
    call.setAttribute('tail', 'tail');
    call.result.initName('unrecorded');
    expect(() => checkpoint.revert()).to.throw(RevertMismatchError);
  });
});

describe('cachedForContents', () => {
  it('answers anew after an edit, and as before once that is reverted', () => {
    const module = parse(SAMPLE);
    let count = 0;
    const ask = () => cachedForContents(findGlobal(module, 'h'), ask, () => ++count);
    expect(ask()).to.equal(1);
    const checkpoint = Tracker.of(module.context).checkpoint();
    firstOf(module, 'h').result.setName('c');
    expect(ask()).to.equal(2);
    checkpoint.revert();
    expect(ask()).to.equal(1);
  });
});
