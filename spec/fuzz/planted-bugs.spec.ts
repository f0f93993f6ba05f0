import { expect } from 'chai';
import { llvmPassProperties, llvmPassPropertiesAsync } from '../../lib/fuzz/index.js';
import * as fc from 'fast-check';
import { counterexampleOf } from '../support/counterexample.js';
import { instructionsIn, onEach, swapOperands } from '../support/pipelines.js';
import bugs from '../support/planted-bugs.js';

describe('the default fuzzer', () => {
  for (const bug of bugs) {
    it(`finds and shrinks a pass that ${bug.description}`, async () =>
      expect(instructionsIn(await counterexampleOf(llvmPassProperties(bug).preservesMeaning))).to.be.at.most(12));
  }

  const { run } = onEach('sub', swapOperands);
  const waiting = { name: 'waiting', run: async (fn) => run(await fn) };

  it('judges a pass that returns a promise', async () => {
    const { preservesMeaning, ...others } = llvmPassPropertiesAsync(waiting);
    for (const property of Object.values(others)) await fc.assert(property, { seed: 1, numRuns: 5 });
    expect(await counterexampleOf(preservesMeaning)).to.include(' sub ');
  });

  it('says which properties such a pass needs', async () => {
    const check = async () =>
      fc.assert(llvmPassProperties({ name: 'idle', run: async () => {} }).outputVerifies, { endOnFailure: true });
    const error = await check().catch((thrown) => thrown);
    expect(error.cause.message).to.include('llvmPassPropertiesAsync');
  });
});
