import { findCulprit } from '../reduce/bisect.js';
import { recordPipeline } from '../reduce/change-sets.js';
import { ExternalCommand } from './external.js';
import { readInput } from './input.js';
import { progress, reportResult } from './observers.js';
import { print } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import { count, say } from './terminal.js';
import type { ToolFlags } from './tool-flags.js';

export async function bisect(
  path: string,
  flags: PipelineFlags & ToolFlags & { readonly test: string; readonly timeout: number },
): Promise<void> {
  const input = await readInput(path, await loadPlugins(flags.plugin), flags);
  const { program } = input;
  const command = new ExternalCommand(flags.test, input.extension, flags.timeout);
  await command.checkInput(input.print(), 'the input already fails, before any pass:');

  const { result, changeSets } = await recordPipeline(program, flags.passes ?? '', { observers: [progress()] });
  reportResult(result, false);
  const culprit = await findCulprit(program, changeSets, async (applied) => {
    const { status, timedOut } = await command.run(input.print());
    const failure = timedOut ? 'fails, by the time limit' : 'fails';
    say(`after change set ${applied} of ${changeSets.length}: ${status === 0 ? 'passes' : failure}`);
    return status === 0;
  });
  if (culprit === undefined)
    return print('The result of the whole pipeline passes the test, so there is nothing to find.\n');
  const { pass, unit = 'the module', changes, diff } = culprit;
  print(`The test first fails after ${pass} on ${unit}, which made ${count(changes.length, 'change')}:\n${diff}\n`);
}
