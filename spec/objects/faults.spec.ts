import { expect } from 'chai';
import { FAULTS, loadWithFaultPoints, withFault } from '../support/faults.js';

class List extends Array {}

const numbers = (length) => Array.from({ length }, (_, at) => at);
const pairs = () => [...'abcd'].map((key, at) => [key, at]);

function spliceAround(list) {
  list.shift();
  list.splice(1, 0, 'x', 'y');
  delete list[2];
  list.unshift('z');
  list.splice(3, 2);
}

const CASES = {
  'an object': [() => Object.fromEntries(pairs()), (it) => [delete it.b, (it.e = 1), delete it.a, (it.b = it.c = 7)]],
  'a Map': [() => new Map(pairs()), (it) => [it.delete('b'), it.set('e', 1), it.delete('a'), it.set('c', 7)]],
  'a Set': [() => new Set('abcd'), (it) => [it.delete('a'), it.add('e'), it.delete('c'), it.add('a'), it.clear()]],
  'an array': [() => numbers(5), (it) => [spliceAround(it), it.reverse(), (it.length = 2)]],
  'an array of a subclass': [() => List.from(numbers(5)), spliceAround],
  'a long array': [() => numbers(90), (it) => numbers(18).forEach((at) => it.splice(at % 3, 1))],
};

/** It reads the raw object, which must be right without a proxy's help. */
const picture = (raw) => JSON.stringify([Object.entries(raw), raw.length, raw.size && [...raw]]);

for (const [title, kind] of Object.entries(FAULTS)) {
  describe(`${title}, at each point in turn, in tracked state`, () => {
    for (const [name, [make, edit]] of Object.entries(CASES)) {
      /** `round` gets a fresh state, and a function that runs its work with the fault. */
      async function atEachPoint(round) {
        const { Context, track, Tracker } = await loadWithFaultPoints();
        let point = 0;
        for (let hasStruck = true; hasStruck; point++) {
          const tracker = new Tracker(new Context());
          const raw = make();
          const strike = (work) => (hasStruck = withFault(kind, point, work));
          round({ tracker, raw, proxy: track(tracker.context, raw), strike, where: `at point ${point}` });
        }
        expect(point).to.be.greaterThan(10);
      }

      it(`of edits to ${name} leaves a log that undoes and redoes exactly`, () =>
        atEachPoint(({ tracker, raw, proxy, strike, where }) => {
          const checkpoint = tracker.checkpoint();
          strike(() => edit(proxy));
          checkpoint.accept();
          const after = picture(raw);
          tracker.undo();
          expect(picture(raw), where).to.equal(picture(make()));
          tracker.redo();
          expect(picture(raw), where).to.equal(after);
        }));

      it(`of an undo and a redo in ${name} ends at one end of them`, () =>
        atEachPoint(({ tracker, raw, proxy, strike, where }) => {
          tracker.transact(() => edit(proxy));
          const [before, after] = [picture(make()), picture(raw)];
          strike(() => tracker.undo() && tracker.redo());
          const expected = tracker.canUndo ? after : before;
          expect(picture(raw), where).to.equal(expected);
          tracker.undo();
          expect(picture(raw), where).to.equal(before);
        }));
    }
  });
}

describe('a full stack, at each point in turn, in a capture', () => {
  for (const [name, [make, edit]] of Object.entries(CASES).filter(([each]) => each !== 'a long array')) {
    it(`of ${name} leaves a log that undoes and redoes exactly`, async () => {
      const { capture, Context, Tracker } = await loadWithFaultPoints();
      let point = 0;
      for (let hasStruck = true; hasStruck; point++) {
        const tracker = new Tracker(new Context());
        const raw = make();
        const checkpoint = tracker.checkpoint();
        hasStruck = withFault(FAULTS['a full stack'], point, () => capture(tracker.context, raw, () => edit(raw)));
        checkpoint.accept();
        const after = picture(raw);
        tracker.undo();
        expect(picture(raw), `at point ${point}`).to.equal(picture(make()));
        tracker.redo();
        expect(picture(raw), `at point ${point}`).to.equal(after);
      }
      expect(point).to.be.greaterThan(10);
    });
  }
});
