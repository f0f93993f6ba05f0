/** A value of any kind in one line. Two values of plain data have the same text only if they are equal. */
export function showValue(value: unknown, around: readonly unknown[] = []): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (around.includes(value)) return `<cycle ${around.indexOf(value)}>`;
  const inside = [...around, value];
  const show = (each: unknown): string => showValue(each, inside);
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, show).join(', ')}]`;
  if (value instanceof Date || value instanceof RegExp || value instanceof Error) return `${value.valueOf()}`;
  return `{${Object.entries(value)
    .map(([key, each]) => `${key}: ${show(each)}`)
    .join(', ')}}`;
}
