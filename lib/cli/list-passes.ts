import { builtInCombinators } from '../pipeline/combinators.js';
import type { IrProgram } from '../transforms/ir-program.js';
import { loadDialect } from './input.js';
import { print } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';

export async function listPasses(flags: PipelineFlags): Promise<void> {
  const passesOf = async (name: 'llvm' | 'mlir'): Promise<IrProgram['passes']> => {
    const dialect = await loadDialect(name);
    return dialect.asProgram(dialect.parse('')).passes;
  };
  const groups = {
    Combinators: builtInCombinators(),
    'LLVM IR': await passesOf('llvm'),
    MLIR: await passesOf('mlir'),
    Plugins: (await loadPlugins(flags.plugin)).passes,
  };
  for (const [title, entries] of Object.entries(groups)) {
    if (entries.length > 0) print(`${title}:\n`);
    for (const entry of entries) {
      const options = Object.entries(entry.options ?? {}).map(([name, value]) => `${name}=${value}`);
      const operands = !('combine' in entry) ? '' : entry.takesAlternatives ? '(P|Q|...)' : '(P)';
      const usage = `${entry.name}${options.length > 0 ? `<${options.join(';')}>` : ''}${operands}`;
      print(`  ${`${usage.padEnd(22)} ${entry.description ?? ''}`.trimEnd()}\n`);
    }
  }
}
