import { expect } from 'chai';
import { LIBRARIES } from '../../bench/support/libraries.js';
import { capture, Context, Tracker } from '../../lib/index.js';
import { expectSame, picture } from './raw-graphs.js';

describe('capture, around a real library on a real file', () => {
  for (const [name, { text, parse, run, print, options }] of Object.entries(LIBRARIES)) {
    it(`prints what ${name} prints without it, and undoes and redoes to the same objects (long)`, () => {
      expect(text.length).to.be.at.least(100_000);
      const plain = parse(text);
      const original = print(plain);
      run(plain);

      const tree = parse(text);
      const tracker = new Tracker(new Context());
      const look = () => picture(tree, options.ignoreKeys);
      const before = look();
      let after;
      const body = () => {
        run(tree);
        after = look();
      };
      tracker.transact(() => capture(tracker.context, tree, body, options));
      tracker.undo();
      expectSame(look(), before);
      tracker.redo();
      expectSame(look(), after);
      // Printing comes last, since some printers write to the tree.
      const printed = print(tree);
      expect(printed === print(plain), 'is as without a capture').to.equal(true);
      expect(printed === original, 'is as before the run').to.equal(false);
    });
  }
});
