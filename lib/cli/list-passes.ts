import { Context } from '../core/stream/context.js';
import type { Language } from '../ir/language/language.js';
import { builtInCombinators } from '../pipeline/combinators.js';
import type { Combinator } from '../pipeline/pass.js';
import type { AnyProgram } from './input.js';
import { SHIPPED } from './languages.js';
import { print } from './output.js';
import { outsidePassesOf, toolPassesOf } from './outside-passes.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';

export async function listPasses(flags: PipelineFlags & ToolFlags): Promise<void> {
  const plugins = await loadPlugins(flags.plugin);
  const shipped = await Promise.all(Object.values(SHIPPED).map((load) => load()));
  const languages = [...shipped, ...plugins.languages.filter(({ dialect }) => dialect !== undefined)];
  const groups = [
    ['Combinators', builtInCombinators()] as const,
    ...languages.map((language) => [language.name, passesOf(language)] as const),
    ['Tools', toolPassesOf(flags)] as const,
    ['Plugins', plugins.passes] as const,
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

function passesOf(language: Language): NonNullable<AnyProgram['passes']> {
  const context = new Context();
  const { passes = [] } = language.asProgram!(language.parse('', { context, filename: '' }), context);
  return [...passes, ...outsidePassesOf(language.dialect!, {})];
}

function operandsOf(combinator: Pick<Combinator<unknown, unknown>, 'takesText' | 'takesAlternatives'>): string {
  if (combinator.takesText) return '(TEXT)';
  return combinator.takesAlternatives ? '(P|Q|...)' : '(P)';
}
