/* Figures as the page shows them. */

const PLAIN = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', minimumFractionDigits: 1 });

export function figure(amount: number): string {
  // Adding zero turns -0 into 0.
  return PLAIN.format(amount + 0).replace('-', '−');
}

export function signed(amount: number): string {
  return amount > 0 ? `+${figure(amount)}` : figure(amount);
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as "9 less (5.9%)". */
export function difference([before, after]: readonly [number, number]): string {
  if (before === after) return 'no change';
  const amount = Math.abs(after - before);
  const share = before > 0 ? ` (${PERCENT.format(amount / before)})` : '';
  return `${figure(amount)} ${after < before ? 'less' : 'more'}${share}`;
}
