/* Noticing a program whose passes edit raw objects, with nothing to record that, as when `track` has been forgotten. */
import { isMarkedLeaf } from '../core/stream/leaf.js';
import { Image } from '../objects/capture/image.js';
import { untrack } from '../objects/raw.js';
import { PipelineError } from './pass.js';
import type { Program } from './program.js';
import type { Work } from './work.js';

/** Once a run has made a change, the context's passes are known to record their edits, and are watched no more. */
const createEvidence = (): { hasChanged: boolean } => ({ hasChanged: false });

/**
 * Does a run, and throws if that has written to the program without making a single change. A raw program is not refused
 * at once, since its passes may make changes of their own, or call `capture`.
 */
export function* refusingRawEdits<Root, Unit, Result>(program: Program<Root, Unit>, run: Work<Result>): Work<Result> {
  const { context } = program;
  const evidence = context.store(createEvidence);
  const raws = evidence.hasChanged ? [] : rawPartsOf(program);
  if (raws.length === 0) return yield* run;

  const image = new Image(raws, {});
  const watching = context.watch(() => (evidence.hasChanged = true));
  try {
    const result = yield* run;
    if (evidence.hasChanged || image.isCurrent) return result;
  } finally {
    watching.unsubscribe();
  }
  throw new PipelineError(
    'a pass has edited objects that nothing tracks, so no edit could be taken back. Give the program the root that ' +
      'track() returns, and read its units through that, or make it with captureProgram()',
  );
}

function rawPartsOf<Root, Unit>(program: Program<Root, Unit>): unknown[] {
  const isRaw = (part: unknown): boolean =>
    typeof part === 'object' && part !== null && untrack(part) === part && !isMarkedLeaf(part);
  if (program.edit !== undefined || isMarkedLeaf(Object(program.root) as object)) return [];
  return [program.root, ...program.units()].filter(isRaw);
}
