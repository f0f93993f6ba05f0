import { expect } from 'chai';
import * as fc from 'fast-check';
import { llvmModule, llvmPassProperties, llvmPassPropertiesAsync } from '../../lib/fuzz/index.js';
import { checked, revert, runPipeline } from '../../lib/index.js';
import { asProgram, parse } from '../../lib/llvm/index.js';
import { counterexampleOf } from '../support/counterexample.js';
import { instructionsIn, onEach, swapOperands } from '../support/pipelines.js';
import bugs from '../support/planted-bugs.js';

/** Whether the pass changes what the program means. The program is left as it was. */
function shows(bug, program) {
  const { failures } = runPipeline(
    program,
    revert(checked({ ...bug, scope: 'root', run: () => program.units().forEach(bug.run) })),
  );
  return failures.some(({ kind }) => kind === 'wrong');
}

describe('the default fuzzer', () => {
  it('finds every planted bug within 1,000 cases', async () => {
    const hidden = new Set(bugs);
    for (let seed = 0; seed < 1000 && hidden.size > 0; seed += 50) {
      for (const text of await fc.sample(llvmModule(), { seed, numRuns: 50 })) {
        const program = asProgram(parse(text));
        for (const bug of hidden) if (shows(bug, program)) hidden.delete(bug);
      }
    }
    expect([...hidden].map(({ name }) => name)).to.eql([]);
  });

  for (const bug of bugs.filter(({ name }) => ['alignment', 'speculated-division'].includes(name))) {
    it(`shrinks the case of a pass that ${bug.description}`, async () =>
      expect(instructionsIn(await counterexampleOf(llvmPassProperties(bug).preservesMeaning))).to.be.at.most(10));
  }

  const { run } = onEach('sub', swapOperands);
  const waiting = { name: 'waiting', run: async (fn) => run(await fn) };

  const { preservesMeaning, ...others } = llvmPassPropertiesAsync(waiting);

  it('finds the fault of a pass that returns a promise', async () => {
    expect(await counterexampleOf(preservesMeaning)).to.include(' sub ');
  });

  for (const [name, property] of Object.entries(others))
    it(`finds that such a pass still holds ${name}`, async () => await fc.assert(property, { seed: 1, numRuns: 5 }));

  it('says which properties such a pass needs', async () => {
    const check = async () =>
      fc.assert(llvmPassProperties({ name: 'idle', run: async () => {} }).outputVerifies, { endOnFailure: true });
    const error = await check().catch((thrown) => thrown);
    expect(error.cause.message).to.include('llvmPassPropertiesAsync');
  });
});
