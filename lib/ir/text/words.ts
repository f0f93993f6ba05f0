/** The engine's one copy of a string, which it compares by address. A string becomes that by being a property key. */
export function intern(text: string): string {
  return Object.keys({ [text]: 0 })[0];
}

/** The words of a list that has white space between them. */
export function words(list: string): string[] {
  return list.trim().split(/\s+/).map(intern);
}

export function wordSet(list: string): ReadonlySet<string> {
  return new Set(words(list));
}
