export { capture } from './capture/capture.js';
export type { CaptureOptions } from './capture/options.js';
export { dump } from './dump.js';
export type { ArrayChange, EntryChange, EntryChanges, TrackedChange } from './events.js';
export { jsonPatches, type JsonPatch } from './json-patches.js';
export { untrack } from './raw.js';
export { track, type TrackOptions } from './track.js';
