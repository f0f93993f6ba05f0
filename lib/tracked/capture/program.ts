import type { Program } from '../../pipeline/program.js';
import type { Context } from '../../stream/context.js';
import { assertCapturable, runCaptured } from './capture.js';
import type { CaptureOptions } from './options.js';
import type { Lease } from './recorder.js';

/** Options of `captureProgram`: what to leave out, and any member of a `Program` but those that it fills in. */
export interface CaptureProgramOptions<Root, Unit>
  extends CaptureOptions, Partial<Omit<Program<Root, Unit>, 'context' | 'root' | 'edit'>> {}

/**
 * A program whose passes work on raw objects: each pass runs under `capture` of the whole root. Unless `units` is given,
 * the root is its one unit. A run of a pipeline notes the objects once, and after that only those that have changed.
 */
export function captureProgram<Root extends object, Unit = Root>(
  context: Context,
  root: Root,
  options: CaptureProgramOptions<Root, Unit> = {},
): Program<Root, Unit> {
  assertCapturable('captureProgram()', context, root, options);
  const { ignore, ignoreKeys, ...members } = options;
  let lease: Lease | undefined;
  return {
    units: () => [root as unknown as Unit],
    ...members,
    context,
    root,
    edit(_, body) {
      if (!lease?.()) lease = leaseForThisRun(context);
      return runCaptured(context, root, body, { ignore, ignoreKeys }, lease);
    },
  };
}

/** Between two runs, the user may write raw. Each run guards the context's edits with a function of its own. */
function leaseForThisRun(context: Context): Lease {
  const guard = context.editGuard;
  return () => guard !== null && context.editGuard === guard;
}
