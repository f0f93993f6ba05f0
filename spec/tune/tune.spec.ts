import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { machineCode } from '../../lib/external/index.js';
import { Tracker } from '../../lib/index.js';
import { parse, print } from '../../lib/llvm/index.js';
import { tune } from '../../lib/tune/index.js';
import { itWith, projectPath } from '../support/tools.js';

describe('tune, from a program', () => {
  const load = () => parse(readFileSync(projectPath('docs/examples/calculator.ll')));
  const withLlvm = (title, body) => itWith(['opt-22', 'llc-22'], title, body);

  withLlvm('leaves the module as small as it says, by edits that can be reverted (long)', async () => {
    const module = load();
    const checkpoint = Tracker.of(module.context).checkpoint();
    const { before, after } = await tune(module, { rounds: 40 });
    expect(after.code).to.be.below(before.code);
    expect(await machineCode(module).rootCost()).to.equal(after.code + after.data);
    checkpoint.revert();
    expect(print(module)).to.equal(print(load()));
  });

  for (const options of [{ seconds: -1 }, { seconds: '2' }, { rounds: NaN }, { seed: 'x' }, { test: 5 }]) {
    it(`refuses ${Object.entries(options)[0].join(': ')}`, async () => {
      const error = await tune(load(), options).catch((thrown) => thrown);
      expect(error.message).to.match(/of tune\(\) must be/);
    });
  }

  withLlvm('refuses an input that fails the test', async () => {
    const error = await tune(load(), { rounds: 1, test: () => false }).catch((thrown) => thrown);
    expect(error).to.be.instanceOf(RangeError);
  });
});
