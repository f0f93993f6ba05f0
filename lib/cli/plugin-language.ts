/* A plugin's language is a user's code, so it is checked, and what it throws becomes a message. */
import type { Language } from '../ir/language/language.js';
import { ParseError } from '../ir/text/parse-error.js';
import { showThrown } from '../pipeline/show-thrown.js';
import { EXIT, Failure } from './failure.js';

/** Throws a plain error, which says what is missing, if `exported` is no language. */
export function adoptLanguage(exported: unknown): Language {
  const language = checkLanguage(exported);
  // That of `defineDialect` is ours.
  if (language.dialect !== undefined) return language;
  const { name, extensions } = language;
  const cannot = (action: string): string => `error: the language ${name} cannot ${action}`;
  return {
    name,
    extensions,
    inputs: language.inputs,
    journalCodec: language.journalCodec,
    recognizes: language.recognizes?.bind(language),
    parse: (text, options) =>
      explaining(`${options.filename}: error`, () => {
        const root = language.parse(text, options);
        if (typeof root === 'object' && root !== null && !(root instanceof Promise)) return root;
        throw new Error(`the parse of ${name} must return an object, not ${showThrown(root)}`);
      }),
    print: (root, options) => explaining(cannot('print'), () => checkText(language.print(root, options))),
    asProgram:
      language.asProgram &&
      ((root, context) =>
        explaining(cannot('make a program'), () => {
          const program = language.asProgram!(root, context);
          if (typeof program?.units === 'function' && program.context && program.root) return { ...program };
          throw new Error('asProgram must return an object with a context, a root and units');
        })),
    extract:
      language.extract && ((units) => explaining(cannot('extract a unit'), () => checkText(language.extract!(units)))),
  };
}

function checkLanguage(exported: unknown): Language {
  const { name, extensions, parse, print } = Object(exported) as Partial<Language>;
  const isExtension = (each: unknown): boolean => typeof each === 'string' && /^(\.[^./\\]+)+$/.test(each);
  const needs = {
    'a name': typeof name === 'string',
    "extensions, such as ['.bril']":
      Array.isArray(extensions) && extensions.length > 0 && extensions.every(isExtension),
    'a function parse': typeof parse === 'function',
    'a function print': typeof print === 'function',
  };
  for (const [need, isMet] of Object.entries(needs)) if (!isMet) throw new Error(`its language needs ${need}`);
  return exported as Language;
}

function checkText(text: unknown): string {
  if (typeof text === 'string') return text;
  throw new Error(`it gave ${showThrown(text)} in place of text`);
}

function explaining<T>(prefix: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof ParseError) throw error;
    throw new Failure(EXIT.badInput, `${prefix}: ${messageOf(error)}`);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : showThrown(thrown);
}
