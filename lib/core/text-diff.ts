import { structuredPatch } from 'diff/lib/patch/create.js';

/** Past this many changed lines, finding the shortest diff costs more than it helps. */
const MAX_EDIT_LENGTH = 2000;

/** The hunks of a unified diff; empty when the texts are equal. */
export function textDiff(before: string, after: string, context = 3): string {
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: MAX_EDIT_LENGTH });
  if (patch === undefined) return [...marked('-', before), ...marked('+', after)].join('\n');
  return patch.hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join('\n');
}

function marked(mark: string, text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => mark + line);
}
