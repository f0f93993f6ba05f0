import { builtInCombinators } from '../pipeline/combinators.js';
import type { Combinator } from '../pipeline/pass.js';
import { SHIPPED } from './languages.js';
import { print } from './output.js';
import { filtersOf, stepsOf } from './outside-passes.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';

export async function listPasses(flags: PipelineFlags & ToolFlags): Promise<void> {
  const shipped = await Promise.all(
    SHIPPED.map(async (row) => [row.name, [...(await row.load()).passes, ...(await stepsOf(row, {}))]] as const),
  );
  const groups = [
    ['Combinators', builtInCombinators()] as const,
    ...shipped,
    ['Tools', await filtersOf(flags)] as const,
    ['Plugins', (await loadPlugins(flags.plugin)).passes] as const,
  ];
  for (const [title, entries] of groups) {
    if (entries.length > 0) print(`${title}:\n`);
    for (const entry of entries) {
      const options = Object.entries(entry.options ?? {}).map(([name, value]) => `${name}=${value}`);
      const operands = 'combine' in entry ? operandsOf(entry) : '';
      const usage = `${entry.name}${options.length > 0 ? `<${options.join(';')}>` : ''}${operands}`;
      print(`  ${`${usage.padEnd(22)} ${entry.description ?? ''}`.trimEnd()}\n`);
    }
  }
}

function operandsOf(combinator: Pick<Combinator<unknown, unknown>, 'takesText' | 'takesAlternatives'>): string {
  if (combinator.takesText) return '(TEXT)';
  return combinator.takesAlternatives ? '(P|Q|...)' : '(P)';
}
