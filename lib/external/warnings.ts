/* What a tool writes to standard error in a run that succeeds. Many runs say the same, and it is passed on once. */

/** Is told each message of a tool. */
type WarningListener = (message: string) => void;

/** The line that starts a diagnostic. Those that follow, such as the source and a caret, belong to it. */
const HEADLINE = /^(?=.*\b(?:warning|remark):|'.*' is not a recognized)/im;
/** A place in the text that we piped in, which means nothing to a user and differs from batch to batch. */
const PIPED_PLACE = /(?:<stdin>|<unknown>)(?::\d+){0,2}: /g;

const toldTo = new WeakMap<WarningListener, Set<string>>();

export const warnOnConsole: WarningListener = (message) => console.warn(message);

/** Tells the listener those messages in a tool's report that it has not heard yet. */
export function passOnWarnings(toolName: string, report: string, listener: WarningListener): void {
  if (report === '') return;
  const told = toldTo.get(listener) ?? new Set();
  toldTo.set(listener, told);
  for (const piece of report.replace(PIPED_PLACE, '').split(HEADLINE)) {
    const message = piece.trim();
    const gist = HEADLINE.test(message) ? message.split('\n')[0] : message;
    if (gist === '' || told.has(gist)) continue;
    told.add(gist);
    listener(message.startsWith(`${toolName}: `) ? message : `${toolName}: ${message}`);
  }
}
