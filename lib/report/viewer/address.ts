/* The address holds all that says what is shown, so that a link, a reload and Back lead to the same view. */
import { useEffect, useState } from 'preact/hooks';

export interface Address {
  /** `attempts` asks for the list when nothing else does. */
  readonly view?: string;
  readonly function?: string;
  /** The number of a listed attempt. Links that people have saved call it so. */
  readonly step?: string;
  readonly search?: string;
  readonly pass?: string;
  readonly outcome?: string;
  /** `saving` lists the largest first. */
  readonly order?: string;
  readonly layout?: string;
  /** `all` or `changed`. */
  readonly lines?: string;
  /** The columns that the overview's tables are sorted by. A minus in front reverses the order. */
  readonly passesBy?: string;
  readonly functionsBy?: string;
  /** What the names in the table of functions must contain. */
  readonly name?: string;
}

export function showsAttempts(address: Address): boolean {
  return (['view', 'function', 'step', 'search', 'pass', 'outcome', 'order'] as const).some((key) => address[key]);
}

export function linkTo(address: Address): string {
  const entries = Object.entries(address).filter(([, value]) => value);
  return `#${new URLSearchParams(entries).toString().replaceAll('%40', '@')}`;
}

/** Shows another view. One that replaces the present, as each letter of a search does, leaves no stop for Back. */
export function go(address: Address, { replaces = false } = {}): void {
  if (replaces) location.replace(linkTo(address));
  else location.assign(linkTo(address));
  // The browser's own event comes later, perhaps after the next key.
  dispatchEvent(new Event('hashchange'));
}

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    update();
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
