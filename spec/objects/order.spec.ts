import { expect } from 'chai';
import * as fc from 'fast-check';
import { Context, track, Tracker } from '../../lib/index.js';

const keys = (length) => Array.from({ length }, (_, at) => `k${at}`);

const KINDS = {
  object: {
    make: (length) => Object.fromEntries(keys(length).map((key) => [key, 0])),
    edit: (it, at) => (`k${at}` in it ? delete it[`k${at}`] : (it[`k${at}`] = 1)),
    read: (it) => Object.keys(it),
  },
  Map: {
    make: (length) => new Map(keys(length).map((key) => [key, 0])),
    edit: (it, at) => it.delete(`k${at}`) || it.set(`k${at}`, 1),
    read: (it) => [...it.keys()],
  },
  Set: {
    make: (length) => new Set(keys(length)),
    edit: (it, at) => it.delete(`k${at}`) || it.add(`k${at}`),
    read: (it) => [...it],
  },
  array: {
    make: keys,
    edit: (it, at) => (at % 3 ? it.splice(at, at % 3) : at % 2 ? delete it[at] : it.splice(at, 0, at, -at)),
    read: (it) => [...Object.entries(it), it.length],
  },
};

describe('the order of tracked entries', () => {
  for (const [name, { make, edit, read }] of Object.entries(KINDS)) {
    it(`of a long ${name} is true after an undo and a redo, and for a listener meanwhile`, async () => {
      const places = fc.array(fc.nat(160), { maxLength: 80, size: 'max' });
      const property = fc.property(places, fc.integer({ min: 1, max: 40 }), (script, interval) => {
        const tracker = new Tracker(new Context());
        const raw = make(150);
        const proxy = track(tracker.context, raw);
        const states = [read(raw).join()];
        let position = 0;
        tracker.context.before$.subscribe(({ origin }) => (position += origin === 'undo' ? -1 : 1));
        const seen = [];
        tracker.context.changes$.subscribe(({ origin }) => {
          if (origin === 'edit') states.push(read(raw).join());
          else if (position % interval === 0) seen.push([read(proxy).join(), position]);
        });
        tracker.transact(() => script.forEach((at) => edit(proxy, at)));
        for (let round = 0; round < 2; round++) {
          tracker.undo();
          expect(read(raw).join()).to.equal(states[0]);
          tracker.redo();
          expect(read(raw).join()).to.equal(states.at(-1));
        }
        for (const [state, at] of seen) expect(state).to.equal(states[at]);
      });
      await fc.assert(property, { numRuns: 40 });
    });
  }
});
