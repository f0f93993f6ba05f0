import { readdirSync, readFileSync } from 'node:fs';

const EQUIVALENTS = new URL('equivalent/', import.meta.url);
const VERDICTS = { Killed: 'killed', Timeout: 'killed', Survived: 'survived', NoCoverage: 'never reached' };

/** Prints each mutant that was not killed, and the score. Says whether that reaches the threshold. */
export function report(outcomes, threshold) {
  const equivalents = readdirSync(EQUIVALENTS).flatMap((name) => JSON.parse(readFileSync(new URL(name, EQUIVALENTS))));
  let killed = 0;
  let excused = 0;
  for (const { mutant, result } of outcomes) {
    const verdict = VERDICTS[result.status] ?? `could not be run (${result.statusReason?.split('\n')[0]})`;
    if (verdict === 'killed') {
      killed++;
      continue;
    }
    const equivalent = equivalents.find(
      ({ file, line, change }) => file === mutant.fileName && line === mutant.line && change === mutant.change,
    );
    if (equivalent) excused++;
    console.log(`\n${mutant.where} ${equivalent ? `is equivalent: ${equivalent.reason}` : verdict}`);
    console.log(`  line:   ${mutant.line}\n  change: ${mutant.change}`);
  }

  const timeouts = outcomes.filter(({ result }) => result.status === 'Timeout').length;
  const score = (total) => (total === 0 ? 100 : (100 * killed) / total);
  const all = outcomes.length;
  console.log(`\nKilled ${killed} of ${all} (${score(all).toFixed(1)}%), ${timeouts} of them by never ending.`);
  console.log(`Without ${excused} equivalent: ${score(all - excused).toFixed(1)}%. The threshold is ${threshold}%.`);
  return score(all - excused) >= threshold;
}
