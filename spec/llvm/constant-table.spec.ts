import { expect } from 'chai';
import { Context } from '../../lib/index.js';
import { Constants, Types } from '../../lib/llvm/index.js';
import { collectGarbage } from '../support/tools.js';

describe('a large table of constants', () => {
  it('finds each live one again, and lets go of the dead', async () => {
    const context = new Context();
    const make = (value) => Constants.of(context).integer(Types.of(context).i32, value);
    const values = Array.from({ length: 40_000 }, (_, index) => index);
    const kept = values.map(make).filter((_, index) => index % 1000 === 7);
    const dead = [100, 35_500, 39_999].map((value) => new WeakRef(make(value)));
    await collectGarbage();
    expect(dead.map((each) => each.deref())).to.eql([undefined, undefined, undefined]);
    expect(kept.filter((each) => make(each.integer) !== each)).to.eql([]);
    expect(values.filter((value) => make(value).integer !== BigInt(value))).to.eql([]);
  });
});
