/* V8's defaults suit a server that starts small and runs for days. A command builds a large graph at once, and soon ends. */
import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // Nearly all that a reader allocates stays alive, so the young generation goes to its full size in one step.
  '--semi-space-growth-factor=16',
  // With less inlining, optimised code is ready much sooner, and is hardly slower. The default is 920.
  '--max-inlined-bytecode-size-cumulative=200',
];

/** Call it once the code has been loaded, since V8 refuses Node's precompiled modules after a flag has changed. */
export function tuneEngine(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
