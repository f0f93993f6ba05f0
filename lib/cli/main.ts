#!/usr/bin/env node
import { CommanderError } from 'commander';
import { ParseError } from '../ir/text/parse-error.js';
import { PipelineError } from '../pipeline/pass.js';
import { defineCommands } from './commands.js';
import { EXIT, Failure } from './failure.js';
import { clearProgress, say } from './terminal.js';

// A reader that stops listening to reports must not lose the result.
process.stderr.on('error', () => {});

/** How V8 refuses a string or a collection that no heap would hold. */
const ENGINE_LIMIT = /^(Invalid string length|Cannot create a string longer|(Map|Set) maximum size exceeded)/;

function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof AggregateError) {
    const failures = error.errors.map(asFailure);
    return new Failure(failures[0].exitCode, failures.map(({ message }) => message).join('\n'));
  }
  if (error instanceof ParseError) return new Failure(EXIT.badInput, error.message);
  if (error instanceof PipelineError) return new Failure(EXIT.badUsage, `error: ${error.message}`);
  // It is known by name, since its code is loaded only for a run that uses a tool.
  if (error instanceof Error && error.name === 'ToolError') return new Failure(EXIT.failed, `error: ${error.message}`);
  if (error instanceof Error && ENGINE_LIMIT.test(error.message))
    return new Failure(
      EXIT.badInput,
      `error: this is more than Node.js can hold, so split the input: ${error.message}`,
    );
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
