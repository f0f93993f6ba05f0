import { expect } from 'chai';
import { Context } from '../../lib/index.js';
import { Constants, Types } from '../../lib/llvm/index.js';
import { collectGarbage } from '../support/tools.js';

describe('the table of constants', () => {
  const byte = (context, value) => Constants.of(context).integer(Types.of(context).i8, value);

  it('has one constant for all integers that wrap to the same value', () => {
    const context = new Context();
    expect(byte(context, 300)).to.equal(byte(context, 44));
  });

  it('lets go of a dead constant, and makes it again', async () => {
    const context = new Context();
    const weak = new WeakRef(byte(context, 300));
    await collectGarbage();
    expect(weak.deref()).to.equal(undefined);
    expect(byte(context, 300).integer).to.equal(44n);
  });

  it('loses only the dead when it is large', async () => {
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
