/* The arguments of each command. Its code is loaded only when it runs. */
import { Command, InvalidArgumentError, Option } from 'commander';
import { readFileSync } from 'node:fs';
import type { ToolName } from '../external/toolchain.js';
import { SHIPPED } from './languages.js';
import type { OptFlags } from './opt.js';
import { print } from './output.js';
import { DEFAULT_TIMEOUT } from './tool-flags.js';

const FILE = "LLVM IR or bitcode, MLIR or a plugin's language, or - for standard input";

const wholeFrom =
  (least: number) =>
  (text: string): number => {
    if (/^-?\d+$/.test(text) && Number(text) >= least && Number.isSafeInteger(Number(text))) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number${least >= 0 ? ` from ${least} up` : ''}.`);
  };

function seconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number of seconds above 0.');
}

function shard(text: string): [index: number, count: number] {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return [index, count];
  throw new InvalidArgumentError('It must be i/n, where i is from 1 to n.');
}

function notStandardOutput(path: string): string {
  if (path !== '-') return path;
  throw new InvalidArgumentError('It must be a file, since standard output carries the IR.');
}

const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

const passes = (): Option =>
  new Option('-p, --passes <pipeline>', "such as 'mem2reg,try(simplifycfg,dce)'; may be repeated").argParser(
    (text, earlier?: string) => (earlier ? `${earlier},${text}` : text),
  );
const plugin = (): Option =>
  new Option('--plugin <file>', 'a module that exports a list of passes, or a language; may be repeated').argParser(
    repeated,
  );
const output = (): Option =>
  new Option('-o, --output <file>', 'replace this file atomically, in place of writing to standard output');
const jobs = (): Option =>
  new Option('--jobs <count>', 'how many processes a tool may run at once (default: one for each processor)').argParser(
    wholeFrom(1),
  );
const timeout = (what = 'one test, or one run of a tool', initial = DEFAULT_TIMEOUT): Option =>
  new Option('--timeout <seconds>', `the time limit of ${what}`).argParser(seconds).default(initial);

function toolDefinition(text: string, earlier?: readonly string[]): string[] {
  if (/^[^\s,;|()<>=]+=\s*\S/.test(text)) return repeated(text, earlier);
  throw new InvalidArgumentError('It must be NAME=COMMAND, with a name that pipeline text can hold.');
}

const tool = (): Option =>
  new Option('--tool <name=command>', 'a pass that pipes the IR through a shell command; may be repeated').argParser(
    toolDefinition,
  );

/** Adds the flags that say where each of these tools is, and what else it is given. */
function addToolFlags(command: Command, ...tools: readonly ToolName[]): void {
  command.optionsGroup('Outside tools:');
  for (const tool of tools) {
    command
      .option(
        `--${tool}-path <file>`,
        `where ${tool} is (default: the newest in the first folder of the PATH with one)`,
      )
      .option(`--${tool}-arg <argument>`, `one more argument for ${tool}; may be repeated`, repeated);
  }
}

/** Adds the flags for passes that run outside tools, and those of any further `tools`. */
function addOutsidePassFlags(command: Command, ...tools: readonly ToolName[]): void {
  addToolFlags(command, 'opt', 'mlir-opt', ...tools);
  command.addOption(tool()).addOption(jobs());
}

/** Adds the flags that `tune` and `link` share. `tested` is what the test is run on. */
function addSearchFlags(command: Command, tested: string): void {
  command
    .option('--time <seconds>', 'be done after this long (default: 60, or no limit with --rounds)', seconds)
    .option('--rounds <count>', 'stop after this many rounds, which gives the same result each time', wholeFrom(0))
    .option('--seed <number>', 'fixes the random choices', wholeFrom(-Infinity), 1)
    .addOption(jobs())
    .option('--test <command>', `gets the path of ${tested} as its last argument, and exits 0 if that is good`)
    .option('--journal <file>', 'write the kept trials, for replay', notStandardOutput)
    .option('--report <file>', 'write an HTML page of what was tried', notStandardOutput)
    .addOption(timeout());
  addToolFlags(command, 'opt', 'llc');
}

export function defineCommands(): Command {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  const { version } = JSON.parse(manifest) as { version: string };
  const program = new Command('rewind-ir')
    .description(
      'Transform compiler IR in transactions.\nExit codes: 0 success, 1 bad input, 2 bad usage, 3 a pass or a property failed.',
    )
    .version(version)
    .configureOutput({ writeOut: print })
    .exitOverride();

  const opt = program
    .command('opt')
    .description('run a pipeline, and print the result')
    .argument('[file]', FILE)
    .addOption(passes())
    .addOption(plugin())
    .addOption(output())
    .option('--strict', 'if a pass fails, write no IR and exit 3')
    .option('--annotate', 'mark in comments what each pass changed')
    .option('--journal <file>', 'write the kept steps, for replay', notStandardOutput)
    .option('--report <file>', 'write an HTML page of what was tried', notStandardOutput)
    .option('--stats', 'print a table of attempts for each pass')
    .option('--print-changed', 'print the diff of each pass')
    .option('--on-failure <folder>', 'save the evidence of each pass that fails')
    .option(
      '--cost <command>',
      "decide by 'machine-code', or by the number that a command prints for a file, or else by the size of its output",
    )
    .addOption(timeout('one run of a tool, or of the cost command'))
    .option('--change-budget <count>', 'roll back a pass that makes more changes to one function', wholeFrom(0))
    .option('--list-passes', 'list the passes and combinators')
    .action(async (file: string | undefined, flags: OptFlags & { listPasses?: boolean }, command: Command) => {
      if (flags.listPasses) return (await import('./list-passes.js')).listPasses(flags);
      return (await import('./opt.js')).opt(file ?? command.error("error: missing required argument 'file'"), flags);
    });
  addOutsidePassFlags(opt, 'llc');

  const tune = program
    .command('tune')
    .description("search for changes that make a module's machine code smaller")
    .argument('<file>', 'optimised LLVM IR or bitcode, or - for standard input')
    .addOption(output())
    .action(async (file, flags) => (await import('./tune.js')).tune(file, flags));
  addSearchFlags(tune, 'the IR');

  const link = program
    .command('link')
    .description("run a build's link command, and search for a smaller program to leave in its place")
    .usage('[options] -- <command...>')
    .argument('<command...>', 'Clang, with -flto and lld')
    .option('--keep-stack', 'let the deepest stack not grow')
    .option(
      '--cache <folder>',
      'where what was found is kept (default: .rewind-ir beside the output, or none with --rounds)',
    )
    .option('--no-cache', 'start afresh, and keep nothing')
    .action(async (command, flags) => (await import('./link.js')).link(command, flags));
  addSearchFlags(link, 'a linked program');

  const replay = program
    .command('replay')
    .description('apply a journal to its input, without the passes')
    .argument('<file>', FILE)
    .argument('<journal>', 'from opt --journal')
    .option('--to <step>', 'stop after this step; 0 is the input', wholeFrom(0))
    .addOption(plugin())
    .addOption(output())
    .action(async (file, journal, flags) => (await import('./replay.js')).replay(file, journal, flags));
  addToolFlags(replay, 'opt', 'mlir-opt');

  const bisect = program
    .command('bisect')
    .description('find the first kept change set after which a test fails')
    .argument('<file>', FILE)
    .addOption(passes().makeOptionMandatory())
    .addOption(plugin())
    .requiredOption('--test <command>', 'gets the path of the IR as its last argument, and exits 0 if that is good')
    .addOption(timeout())
    .action(async (file, flags) => (await import('./bisect.js')).bisect(file, flags));
  addOutsidePassFlags(bisect);

  const reduce = program
    .command('reduce')
    .description('shrink a module while a test exits 0, or while a pipeline fails in the same way')
    .argument('<file>', FILE)
    .option('--test <command>', 'gets the path of the IR as its last argument, and exits 0 if that is interesting')
    .addOption(passes())
    .addOption(plugin())
    .addOption(output())
    .addOption(timeout())
    .action(async (file, flags) => (await import('./reduce.js')).reduce(file, flags));
  addOutsidePassFlags(reduce);

  const fuzz = program
    .command('fuzz')
    .description("check passes on random programs or, with no passes, the tracker's laws on random edits")
    .argument('[files...]', 'modules to edit at random, in place of generated ones')
    .addOption(passes())
    .addOption(plugin())
    .addOption(
      new Option(
        '--dialect <name>',
        "what to generate when no file is given (default: a plugin's language, or llvm)",
      ).choices(Object.keys(SHIPPED)),
    )
    .option('--seed <number>', 'gives the same cases for any number of jobs (default: random)', wholeFrom(-Infinity))
    .option('--runs <count>', 'how many cases, over all shards (default: 1000, or no limit with --time)', wholeFrom(1))
    .option('--time <seconds>', 'stop after this long', seconds)
    .option('--jobs <count>', 'worker threads', wholeFrom(1), 1)
    .option('--shard <i/n>', 'run every nth case, from the ith', shard)
    .option('--case <number>', 'run only this case of the seed', wholeFrom(0))
    .addOption(timeout('one case, after which a pass counts as hanging', 10))
    .option('-o, --output <folder>', 'where a failure is saved', 'fuzz-failures')
    .action(async (files, flags) => (await import('./fuzz.js')).fuzz(files, flags));
  addToolFlags(fuzz, 'opt', 'mlir-opt');
  fuzz.addOption(tool());
  return program;
}
