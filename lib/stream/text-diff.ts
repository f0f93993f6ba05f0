import { fewestHunks } from './hunks.js';

/** Past this many changed lines, finding the shortest diff costs more than it helps. */
const MAX_EDIT_LENGTH = 2000;

/** The hunks of a unified diff; empty when the texts are equal. */
export function textDiff(before: string, after: string, context = 3): string {
  const old = linesOf(before);
  const hunks = fewestHunks(old, linesOf(after), MAX_EDIT_LENGTH);
  if (hunks === undefined) return `${whole('-', before)}\n${whole('+', after)}`;

  let text = '';
  /** How many lines the new text has gained before the present hunk. */
  let gained = 0;
  for (let next = 0; next < hunks.length;) {
    const start = Math.max(hunks[next].index - context, 0);
    const newStart = start + gained;
    let end = start;
    let body = '';
    // Changes share a header if their contexts touch.
    while (next < hunks.length && hunks[next].index - end <= 2 * context) {
      const { index, count, items } = hunks[next++];
      body += marked(' ', old.slice(end, index)) + marked('-', old.slice(index, index + count)) + marked('+', items);
      end = index + count;
      gained += items.length - count;
    }
    const tail = old.slice(end, end + context);
    end += tail.length;
    text += `@@ -${start + 1},${end - start} +${newStart + 1},${end + gained - newStart} @@\n${body}${marked(' ', tail)}`;
  }
  return text.slice(0, -1);
}

/** Each line keeps its line break, so that a last line without one differs from a line with one. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function marked(mark: string, lines: readonly string[]): string {
  return lines.map((line) => mark + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n')).join('');
}

function whole(mark: string, text: string): string {
  return mark + text.trimEnd().replaceAll('\n', `\n${mark}`);
}
