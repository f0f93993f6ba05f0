import { Cases, type Campaign, type Finding } from './fuzz-cases.js';

export interface Batch {
  readonly campaign: Campaign;
  readonly indices: readonly number[];
  /** Shared with the main thread: how many cases are done, a count that rises while the worker is alive, and a request to stop. */
  readonly status: Int32Array;
  readonly checksShared: boolean;
}

export const [DONE, BEATS, STOP] = [0, 1, 2];

let cases: Promise<Cases> | undefined;

/** Runs cases in order, up to the first that fails. */
export default async function runBatch({
  campaign,
  indices,
  status,
  checksShared,
}: Batch): Promise<Finding | undefined> {
  const loaded = await (cases ??= Cases.of(campaign));
  for (const index of indices) {
    if (Atomics.load(status, STOP)) break;
    const finding = loaded.run(index, () => Atomics.add(status, BEATS, 1));
    if (finding) return finding;
    Atomics.add(status, DONE, 1);
  }
  try {
    if (checksShared || Atomics.load(status, STOP)) loaded.checkShared();
  } catch (error) {
    return { index: indices[0], message: String(error), ...loaded.show(indices[0]) };
  }
  return undefined;
}
