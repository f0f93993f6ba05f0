import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { Differ } from '../report/diffs.js';
import type { Position, Step } from '../tracker/step.js';
import { Tracker } from '../tracker/tracker.js';
import { ExternalCommand } from './external.js';
import { EXIT, Failure } from './failure.js';
import { readInput } from './input.js';
import { superviseIfAtRisk } from './memory.js';
import { progress, reportResult } from './observers.js';
import { print } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import { count, say } from './terminal.js';

export async function bisect(
  path: string,
  flags: PipelineFlags & { readonly test: string; readonly timeout: number },
): Promise<void> {
  await superviseIfAtRisk([path], flags);
  const plugins = await loadPlugins(flags.plugin);
  const { dialect, module, extension } = await readInput(path);
  const command = new ExternalCommand(flags.test, extension, flags.timeout);
  const first = await command.runFirst(dialect.print(module));
  if (first.status !== 0)
    throw new Failure(EXIT.badInput, `error: the input already fails, before any pass: ${command.describe(first)}`);

  const tracker = new Tracker(module.context, { historyLimit: Infinity });
  reportResult(
    await runPipelineAsync(plugins.asProgram(dialect, module), flags.passes ?? '', { observers: [progress()] }),
    false,
  );
  const states = tracker.steps.flatMap(statesIn);
  const passes = async (index: number): Promise<boolean> => {
    tracker.goTo(states[index]);
    const { status, timedOut } = await command.run(dialect.print(module));
    say(
      `after change set ${index} of ${states.length - 1}: ${status === 0 ? 'passes' : timedOut ? 'fails, by the time limit' : 'fails'}`,
    );
    return status === 0;
  };
  let good = 0;
  let bad = states.length - 1;
  if (bad === 0 || (await passes(bad)))
    return print('The result of the whole pipeline passes the test, so there is nothing to find.\n');
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (await passes(middle)) good = middle;
    else bad = middle;
  }

  tracker.goTo(states[good]);
  const changes: Step['changes'] = [];
  const subscription = module.context.changes$.subscribe((change) => changes.push(change));
  tracker.goTo(states[bad]);
  subscription.unsubscribe();
  const { pass, unit = 'the module' } = states[bad].metadata ?? {};
  print(
    `The test first fails after ${pass} on ${unit}, which made ${count(changes.length, 'change')}:\n${new Differ(module).diff(changes)}\n`,
  );
}

/** The states in a step that lie between passes. Where several attempts end together, the innermost made the change. */
function statesIn(step: Step): (Step | Position)[] {
  const positions = step.positions.filter((position) => !position.metadata?.withinPass);
  const innermost = positions.filter((position, index) => position.offset !== positions[index - 1]?.offset);
  return innermost.at(-1)?.offset === step.changeCount ? innermost : [...innermost, step];
}
