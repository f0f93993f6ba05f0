/* The one table of the languages that ship. Each is loaded only when a run has to ask it. */
import type { Language } from '../ir/language/language.js';

/** By the names of their dialects, in the order in which they are asked. */
export const SHIPPED = {
  llvm: async (): Promise<Language> => (await import('../llvm/program.js')).language as Language,
  mlir: async (): Promise<Language> => (await import('../mlir/program.js')).language as Language,
};

export const SHIPPED_NAMES = 'LLVM IR or MLIR';

/** How much of a text is looked at to tell its language. */
const START_LENGTH = 65536;

/** By the file's extension, or else by how its text starts. Those of plugins are asked first, and LLVM IR takes the rest. */
export async function chooseLanguage(ofPlugins: readonly Language[], path: string, text: string): Promise<Language> {
  const loaders = [...ofPlugins.map((language) => async () => language), ...Object.values(SHIPPED)];
  const start = text.slice(0, START_LENGTH).trimStart();
  const endsPath = (extension: string): boolean => path.toLowerCase().endsWith(extension.toLowerCase());
  const tests = [(each: Language) => each.extensions.some(endsPath), (each: Language) => each.recognizes?.(start)];
  for (const fits of tests) {
    for (const load of loaders) if (fits(await load())) return load();
  }
  return SHIPPED.llvm();
}
