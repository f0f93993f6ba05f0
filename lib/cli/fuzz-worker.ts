import { setImmediate } from 'node:timers/promises';
import { Cases, type Campaign, type Finding } from './fuzz-cases.js';

export interface Batch {
  readonly campaign: Campaign;
  readonly indices: readonly number[];
  /** Counters that are shared with the main thread. */
  readonly status: Int32Array;
  /** Whether the modules that all cases share are checked afterwards. */
  readonly checksShared: boolean;
}

/** The counters: cases that are done, changed and judged; one that rises while the worker lives; a request to stop. */
export const [DONE, CHANGED, JUDGED, BEATS, STOP] = [0, 1, 2, 3, 4];

export interface BatchResult {
  readonly finding?: Finding;
  /** What the interpreter lacked, once for each case that it could not judge for that reason. */
  readonly obstacles: readonly string[];
}

let cases: Promise<Cases> | undefined;

/** Runs cases in order, up to the first that fails. */
export default async function runBatch({ campaign, indices, status, checksShared }: Batch): Promise<BatchResult> {
  const loaded = await (cases ??= Cases.of(campaign));
  // The pool never returns to the event loop, and weak references let go only there.
  await setImmediate();
  const obstacles: string[] = [];
  for (const index of indices) {
    if (Atomics.load(status, STOP)) break;
    const outcome = await loaded.run(index, () => Atomics.add(status, BEATS, 1));
    if (outcome && 'message' in outcome) return { finding: outcome, obstacles };
    obstacles.push(...(outcome?.obstacles ?? []));
    if (outcome?.isChanged) Atomics.add(status, CHANGED, 1);
    if (outcome?.isJudged) Atomics.add(status, JUDGED, 1);
    Atomics.add(status, DONE, 1);
  }
  try {
    if (checksShared || Atomics.load(status, STOP)) loaded.checkShared();
  } catch (error) {
    return { finding: { index: indices[0], message: String(error), ...(await loaded.show(indices[0])) }, obstacles };
  }
  return { obstacles };
}
