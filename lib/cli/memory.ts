/* Whether a command might fill the heap, and what to say when it has. */
import { fstatSync, statSync } from 'node:fs';
import { getHeapStatistics } from 'node:v8';
import { isSupervised } from './descriptors.js';
import { EXIT, Failure } from './failure.js';
import { readStandardInput } from './files.js';

const MIB = 2 ** 20;
/** The densest IR takes some tens of bytes for each of its own. The rest is room for history, the page and the output. */
const HEAP_BYTES_PER_INPUT_BYTE = 256;
/** In a smaller heap, what does not grow with the input matters too. */
const SMALL_HEAP = 512 * MIB;

/**
 * Hands the command over to a supervised process if it might fill the heap, and then does not return. A command calls this
 * once, after checking its paths and before reading `inputs`. All that it did before is done again in that process.
 */
export async function superviseIfAtRisk(inputs: readonly string[], flags: object): Promise<void> {
  if (isSupervised) return (await import('./supervisor.js')).endWithSupervisor();
  // A debugger is attached to this process, and would miss the other.
  if (process.execArgv.some((flag) => flag.startsWith('--inspect'))) return;
  const input = inputs.includes('-') && !fstatSync(0).isFile() ? await readStandardInput() : undefined;
  const size = inputs.reduce((sum, path) => sum + (path === '-' && input ? input.length : sizeOf(path)), 0);
  const limit = getHeapStatistics().heap_size_limit;
  const isAtRisk = 'plugin' in flags || limit < SMALL_HEAP || size * HEAP_BYTES_PER_INPUT_BYTE > limit;
  if (!isAtRisk) return;
  const possiblePaths = [...inputs, ...Object.values(flags).flat().map(String)];
  await (await import('./supervisor.js')).supervise(possiblePaths, input);
}

function sizeOf(path: string): number {
  try {
    const stats = path === '-' ? fstatSync(0) : statSync(path);
    return stats.isFile() ? stats.size : Infinity;
  } catch {
    // The command itself says what is wrong with the path.
    return 0;
  }
}

export function outOfMemory(): Failure {
  const limit = Math.round(getHeapStatistics().heap_size_limit / MIB);
  return new Failure(
    EXIT.badInput,
    `error: out of memory, with a heap of ${limit} MiB. To give Node.js more, set NODE_OPTIONS=--max-old-space-size=${2 * limit}`,
  );
}
