import { expect } from 'chai';
import { describeReach } from '../../lib/cli/fuzz-reach.js';

describe('what a campaign has reached', () => {
  const warningsFor = (changed, judged, lacks = []) =>
    describeReach({ done: 1000, changed, judged, lacks: new Map(lacks) })
      .filter((line) => line.startsWith('warning'))
      .join('\n');

  it('is no cause for a warning if many changes were judged', () => expect(warningsFor(50, 25)).to.equal(''));

  it('is one if few cases were changed', () => expect(warningsFor(49, 49)).to.include('only 49 of 1000 cases'));

  it('is one if few changes were judged, with the commonest lack first', () => {
    expect(
      warningsFor(100, 49, [
        ['llvm.sin', 1],
        ['the type half', 50],
      ]),
    )
      .to.include('only 49 of 100 changes')
      .and.include('lacked the type half (50 cases), llvm.sin (1 case)');
    expect(warningsFor(100, 0)).to.include('no change was judged').and.include('undefined');
  });
});
