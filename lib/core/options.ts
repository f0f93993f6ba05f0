/**
 * @internal Refuses options that are no object, or that have a name which is not known. A misspelt one would otherwise be
 * ignored, and the call would go on without what was asked for.
 */
export function checkOptions<Options extends object>(
  taker: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new TypeError(`the options of ${taker} must be an object, such as { ${known.slice(0, 2).join(', ')} }`);
  for (const name of Object.keys(options)) {
    if (!(known as readonly string[]).includes(name))
      throw new TypeError(`${taker} has no option '${name}'. It has ${known.join(', ')}`);
  }
}
