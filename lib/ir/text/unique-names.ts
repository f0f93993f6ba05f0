/**
 * Makes name hints unique. The first holder of a hint keeps it; a later one gets the lowest numbered variant that no
 * node has as its own hint. So an edit renames nothing but the newcomer, and the result depends on order alone.
 */
export function uniqueNames(
  hints: readonly string[],
  separator: string,
  reserved?: ReadonlySet<string>,
): readonly string[] {
  const taken = new Set(hints);
  if (taken.size === hints.length && !hints.some((hint) => reserved?.has(hint))) return hints;
  const lastSuffix = new Map<string, number>();
  return hints.map((hint) => {
    let suffix = lastSuffix.get(hint) ?? (reserved?.has(hint) ? 0 : undefined);
    if (suffix === undefined) {
      lastSuffix.set(hint, 0);
      return hint;
    }
    let name;
    do {
      suffix++;
      name = `${hint}${separator}${suffix}`;
    } while (taken.has(name) || reserved?.has(name));
    taken.add(name);
    lastSuffix.set(hint, suffix);
    return name;
  });
}
