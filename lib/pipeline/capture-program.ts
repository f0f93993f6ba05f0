import { checkOptions } from '../core/options.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { assertCapturable, runCaptured } from '../objects/capture/capture.js';
import { CAPTURE_OPTIONS, type CaptureOptions } from '../objects/capture/options.js';
import type { Lease } from '../objects/capture/recorder.js';
import { PipelineError } from './pass.js';
import type { Program } from './program.js';

// prettier-ignore
const MEMBERS = [
  'units', 'isLive', 'nameOf', 'whySkipped', 'print', 'verify', 'verifyRoot', 'compare', 'compareRoot',
  'cost', 'costs', 'rootCost', 'passes', 'reductions',
] as const;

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
  checkOptions('captureProgram()', options, [...CAPTURE_OPTIONS, ...MEMBERS]);
  const { ignore, ignoreKeys, units = () => [root as unknown as Unit], ...members } = options;
  assertCapturable('captureProgram()', context, root, { ignore, ignoreKeys });
  let lease: Lease | undefined;
  return {
    ...members,
    units,
    context,
    root,
    edit(_, body) {
      if (!lease?.()) lease = leaseForThisRun(context);
      let hasStarted = false;
      const start = (): ReturnType<typeof body> => {
        hasStarted = true;
        return body();
      };
      try {
        return runCaptured(context, root, start, { ignore, ignoreKeys }, lease);
      } catch (error) {
        // A tree that is refused is no fault of the pass, and no later pass could run on it either.
        throw !hasStarted && error instanceof EditError ? new PipelineError(error.message, { cause: error }) : error;
      }
    },
  };
}

/** Between two runs, the user may write raw. Each run guards the context's edits with a function of its own. */
function leaseForThisRun(context: Context): Lease {
  const guard = context.editGuard;
  return () => guard !== null && context.editGuard === guard;
}
