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
  /** How many of their rows are shown. */
  readonly passRows?: string;
  readonly functionRows?: string;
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

/** Browsers ignore a page that changes its address many times in a second, as a held key would have it do. */
const MIN_MILLISECONDS_BETWEEN_WRITES = 150;

const SHOWN = 'addressshown';

/** The address that is shown, while the browser has not been told of it yet. */
let unwritten: string | undefined;
let lastWrite = -Infinity;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Shows another view. One that replaces the present, as each letter of a search does, leaves no stop for Back. */
export function go(address: Address, { replaces = false } = {}): void {
  if (replaces) {
    unwritten = linkTo(address);
    clearTimeout(timer);
    const wait = lastWrite + MIN_MILLISECONDS_BETWEEN_WRITES - performance.now();
    if (wait > 0) timer = setTimeout(writeAddress, wait);
    else writeAddress();
  } else {
    writeAddress();
    location.assign(linkTo(address));
  }
  // The browser's own event comes later, perhaps after the next key.
  dispatchEvent(new Event(SHOWN));
}

function writeAddress(): void {
  if (unwritten === undefined) return;
  history.replaceState(null, '', unwritten);
  unwritten = undefined;
  lastWrite = performance.now();
}

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(unwritten ?? location.hash);
    update();
    const listening = new AbortController();
    for (const name of [SHOWN, 'hashchange']) addEventListener(name, update, listening);
    // A link or a reload must not overtake the address.
    for (const name of ['click', 'keyup', 'beforeunload']) addEventListener(name, writeAddress, listening);
    addEventListener('popstate', () => (unwritten = undefined), listening);
    return () => listening.abort();
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
