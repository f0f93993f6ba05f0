const OPENERS = '(<{';
const CLOSERS = ')>}';

/** The items of a tool's pipeline text that no bracket encloses. There is always at least one. */
export function outermostItems(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"]*"|'[^']*'|[^]/g)) {
    if (OPENERS.includes(token)) depth++;
    if (CLOSERS.includes(token)) depth--;
    if (token === ',' && depth === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim());
}
