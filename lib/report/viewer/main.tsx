/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/* The viewer starts here. It runs in the page, and imports nothing of the package but the shape of the data. */
import { render, type VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { ReportData } from '../report-data.js';
import { go, linkTo, showsAttempts, useAddress } from './address.js';
import { Attempts } from './attempts.js';
import { History } from './history.js';
import { Overview } from './overview.js';

/** How far the overview was scrolled when a link led away from it. */
let overviewScroll = 0;

function noteScroll(): void {
  if (document.querySelector('.overview')) overviewScroll = scrollY;
}

history.scrollRestoration = 'manual';
addEventListener('click', noteScroll, { capture: true });

function Page({ history }: { history: History }): VNode {
  const address = useAddress();
  const isAttempts = showsAttempts(address);
  // A link that was followed has often left the page, and the keyboard would be left with no place.
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body;
    if (isLost && location.href.includes('#')) focusView();
  });
  // The overview is where it was left, when Back leads to it.
  useLayoutEffect(() => scrollTo(0, isAttempts ? 0 : overviewScroll), [isAttempts, address.function]);
  const search = (text: string): void => {
    const kept = isAttempts ? address : {};
    go({ ...kept, view: 'attempts', step: undefined, search: text }, { replaces: Boolean(address.search) });
  };
  return (
    <div class={isAttempts ? 'fills-window' : undefined}>
      <header class="top">
        <h1 id="title">{history.data.title}</h1>
        <nav aria-label="Views">
          <a href={linkTo({})} aria-current={isAttempts ? undefined : 'page'}>
            Overview
          </a>
          <a href={linkTo({ view: 'attempts' })} aria-current={isAttempts ? 'page' : undefined}>
            Attempts
          </a>
          <input
            id="search"
            type="search"
            aria-label="Search the attempts"
            placeholder="Search passes, functions, callees and reasons"
            value={address.search ?? ''}
            onInput={(event) => search(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key === 'Enter' || event.key === 'ArrowDown') focusView();
            }}
          />
        </nav>
      </header>
      {isAttempts ? <Attempts history={history} address={address} /> : <Overview history={history} address={address} />}
    </div>
  );
}

function focusView(): void {
  const target = document.getElementById('tree') ?? document.querySelector('main');
  target?.focus({ preventScroll: true });
}

const data = JSON.parse(document.getElementById('data')!.textContent) as ReportData;
document.title = data.title;
const holder = document.body.appendChild(document.createElement('div'));
render(<Page history={new History(data)} />, holder);
