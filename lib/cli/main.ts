#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { PipelineError } from '../pipeline/pass.js';
import { ParseError } from '../source/parse-error.js';
import { EXIT, Failure, say } from './failure.js';
import { opt } from './opt.js';

const program = new Command('rewind-ir').exitOverride();
program
  .command('opt')
  .argument('<file>')
  .option('-p, --passes <pipeline>')
  .option('-o, --output <file>')
  .option('--strict')
  .action(opt);

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : EXIT.badInput));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badUsage;
  else if (error instanceof Failure || error instanceof ParseError || error instanceof PipelineError) {
    say(error instanceof PipelineError ? `error: ${error.message}` : error.message);
    process.exitCode =
      error instanceof Failure ? error.exitCode : error instanceof ParseError ? EXIT.badInput : EXIT.badUsage;
  } else throw error;
}
