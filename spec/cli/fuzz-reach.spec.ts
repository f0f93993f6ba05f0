import { expect } from 'chai';
import { describePace, describeReach } from '../../lib/cli/fuzz-reach.js';

describe('what a campaign has reached', () => {
  const warningsFor = (changed, judged, obstacles = []) =>
    describeReach({ done: 1000, changed, judged, obstacles: new Map(obstacles) })
      .filter((line) => line.startsWith('warning'))
      .join('\n');

  it('is no cause for a warning if many changes were judged', () => expect(warningsFor(50, 25)).to.equal(''));

  it('is one if few cases were changed', () => expect(warningsFor(49, 49)).to.include('only 49 of 1000 cases'));

  it('is one if few changes were judged, with the commonest reason first', () => {
    const obstacles = Object.entries({ rare: 1, common: 50 });
    expect(warningsFor(100, 49, obstacles))
      .to.include('only 49 of 100 changes')
      .and.include('50 cases went unjudged: common\nwarning: 1 case went unjudged: rare');
  });

  it('is one if no change was judged', () => expect(warningsFor(100, 0)).to.include('no change was judged'));
});

describe("a campaign's pace", () => {
  for (const [done, seconds, text] of [
    [30, 2, '30 cases in 2.0 s, 15 cases per second'],
    [8, 7, '8 cases in 7.0 s, 1 case per second'],
    [1, 4, '1 case in 4.0 s, 4.0 s per case'],
    [0, 0, '0 cases in 0.0 s'],
  ])
    it(`reads "${text}"`, () => expect(describePace(done, seconds)).to.equal(text));
});
