/* V8's defaults suit a server that starts small and runs for days. A command builds a large graph at once, and soon ends. */
import { setFlagsFromString } from 'node:v8';

/** With less inlining, optimised code is ready much sooner, and is hardly slower. The default is 920. */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=200';

/** Without these two, the optimiser copies loops, and the bodies of `map` and its like. That takes longer than it saves. */
const NO_COPYING = ['--no-turbo-loop-peeling', '--no-turbo-inline-array-builtins'];

/** By how much the heap may grow between two full collections while an input is read. Those would find next to nothing. */
const GROWTH_WHILE_READING = '--heap-growing-percent=1500';
/** With 0, V8 chooses for itself again. */
const USUAL_GROWTH = '--heap-growing-percent=0';

/**
 * Tunes the engine for the rest of the command, and reads its input. Call it once most code has been loaded, since V8
 * refuses Node's precompiled modules after a flag has changed.
 */
export async function readOnTunedEngine<Result>(read: () => Promise<Result>): Promise<Result> {
  for (const flag of [LESS_INLINING, ...NO_COPYING, GROWTH_WHILE_READING]) setFlagsFromString(flag);
  try {
    return await read();
  } finally {
    setFlagsFromString(USUAL_GROWTH);
  }
}
