import { expect } from 'chai';
import * as fc from 'fast-check';

/** The shrunk input that a property fails on. */
export async function counterexampleOf(property) {
  const seed = Number(process.env.SEED ?? 1);
  let details;
  const note = (each) => void (details = each);
  // The first is how fast-check 4 hands over a run, and the second how 5 does.
  const reporting = fc.check
    ? { [property.isAsync() ? 'asyncReporter' : 'reporter']: note }
    : { noDefaultPlugins: true, plugins: [() => ({ onAllRunsComplete: note })] };
  await fc.assert(property, { seed, numRuns: 1000, ...reporting });
  expect(details.counterexample, 'a counterexample').not.to.equal(null);
  return details.counterexample[0];
}
