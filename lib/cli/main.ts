#!/usr/bin/env node
import { CommanderError } from 'commander';
import { PipelineError } from '../pipeline/pass.js';
import { ParseError } from '../source/parse-error.js';
import { defineCommands } from './commands.js';
import { EXIT, Failure } from './failure.js';
import { clearProgress, say } from './terminal.js';

// A reader that has seen enough, such as `head`, is no error. Nor may one that stops listening to reports lose the result.
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') say(`error: cannot write the result: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? process.exitCode : EXIT.badInput);
});

function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof ParseError) return new Failure(EXIT.badInput, error.message);
  if (error instanceof PipelineError) return new Failure(EXIT.badUsage, `error: ${error.message}`);
  throw error;
}

try {
  // LLVM's own opt takes its pipeline after one dash.
  await defineCommands().parseAsync(process.argv.map((word) => word.replace(/^-passes(?==|$)/, '--passes')));
  clearProgress();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badUsage;
  else {
    const { message, exitCode } = asFailure(error);
    say(message);
    process.exitCode = exitCode;
  }
}
