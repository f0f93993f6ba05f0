/** @internal Anything can be thrown, even what has no text. */
export function showThrown(error: unknown): string {
  try {
    return String(error);
  } catch {
    return Object.prototype.toString.call(error);
  }
}
