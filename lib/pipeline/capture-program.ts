import { checkOptions } from '../core/options.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { assertCapturable, refuseStrayWrites, runCaptured } from '../objects/capture/capture.js';
import { CAPTURE_OPTIONS, type CaptureOptions } from '../objects/capture/options.js';
import { StrayWrite, type Lease } from '../objects/capture/recorder.js';
import { pathOf } from '../objects/dump.js';
import { untrack } from '../objects/raw.js';
import { PipelineError } from './pass.js';
import type { Program } from './program.js';

// prettier-ignore
const MEMBERS = [
  'units', 'isLive', 'nameOf', 'whySkipped', 'print', 'verify', 'verifyRoot', 'compare', 'compareRoot',
  'cost', 'costs', 'rootCost', 'passes', 'reductions',
] as const;

/** Options of `captureProgram`: what to leave out, and any member of a `Program` but those that it fills in. */
export interface CaptureProgramOptions<Root, Unit>
  extends CaptureOptions, Partial<Omit<Program<Root, Unit>, 'context' | 'root' | 'edit' | 'checkAfterRun'>> {
  /**
   * Promises that a pass on a unit writes only that unit, and what no unit owns, so that only that need be compared. If a pass breaks
   * that, the run ends in a `PipelineError` that names the place.
   */
  readonly isolated?: boolean;
}

/**
 * A program whose passes work on raw objects: each pass runs under `capture` of the whole root. Unless `units` is given,
 * the root is its one unit. A run of a pipeline notes the objects once, and after that only those that have changed.
 */
export function captureProgram<Root extends object, Unit = Root>(
  context: Context,
  root: Root,
  options: CaptureProgramOptions<Root, Unit> = {},
): Program<Root, Unit> {
  checkOptions('captureProgram()', options, [...CAPTURE_OPTIONS, ...MEMBERS, 'isolated']);
  const { ignore, ignoreKeys, isolated, units = () => [root as unknown as Unit], ...members } = options;
  assertCapturable('captureProgram()', context, root, { ignore, ignoreKeys });
  let lease: Lease | undefined;
  const explain = (error: unknown): unknown => {
    if (error instanceof StrayWrite) return strayWriteAt(pathOf(error.raw, root, { ignore, ignoreKeys }));
    // A tree that is refused is no fault of the pass, and no later pass could run on it either.
    return error instanceof EditError ? new PipelineError(error.message, { cause: error }) : error;
  };
  return {
    ...members,
    units,
    context,
    root,
    edit(subject, body) {
      if (!lease?.holds()) lease = leaseForThisRun(context, isolated ? (units as () => Iterable<object>) : undefined);
      let hasStarted = false;
      const start = (): ReturnType<typeof body> => {
        hasStarted = true;
        return body();
      };
      try {
        return runCaptured(context, root, start, { ignore, ignoreKeys }, lease, untrack(subject as object));
      } catch (error) {
        throw hasStarted ? error : explain(error);
      }
    },
    checkAfterRun() {
      try {
        refuseStrayWrites(context, lease);
      } catch (error) {
        throw explain(error);
      }
    },
  };
}

/** Between two runs, the user may write raw. Each run guards the context's edits with a function of its own. */
function leaseForThisRun(context: Context, units: Lease['units']): Lease {
  const guard = context.editGuard;
  return { holds: () => guard !== null && context.editGuard === guard, units };
}

function strayWriteAt(path: string): PipelineError {
  return new PipelineError(
    `a pass on another unit has written to ${path}, which isolated: true forbids. That write was not recorded, and is still in place`,
  );
}
