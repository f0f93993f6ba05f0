import { expect } from 'chai';
import { structuredPatch } from 'diff';
import * as fc from 'fast-check';
import { fewestHunks } from '../../lib/stream/hunks.js';
import { textDiff } from '../../lib/stream/text-diff.js';

describe('a text diff', () => {
  it('is what the package diff gives', () => {
    const aText = fc.string({
      unit: fc.constantFrom('a\n', 'a\n', 'a\n', 'b\n', 'c\r\n', '\n', 'd'),
      maxLength: 30,
      size: 'max',
    });
    const property = fc.property(aText, aText, fc.nat(3), (before, after, context) => {
      const expected = structuredPatch('', '', before, after, '', '', { context }).hunks.flatMap((hunk) => [
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
        ...hunk.lines,
      ]);
      expect(textDiff(before, after, context)).to.equal(expected.join('\n'));
    });
    fc.assert(property, { numRuns: 1000 });
  });

  it('shows both texts whole when more than 2,000 lines come or go', () => {
    expect(textDiff('a\n'.repeat(2000), 'b\n')).to.equal(`${'-a\n'.repeat(2000)}+b`);
  });

  it('rests on a search that gives up just past its limit', () => {
    const within = (limit) => fewestHunks([1, 2, NaN, 4], [1, 5, NaN], limit);
    expect(within(2)).to.equal(undefined);
    expect(within(3)).to.eql([
      { index: 1, count: 1, items: [5] },
      { index: 3, count: 1, items: [] },
    ]);
  });
});
