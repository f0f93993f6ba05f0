import type { Operation } from '../operation.js';

/** A piece of a module as a tool is shown it. */
export interface Part {
  /** It need not be IR. It differs whenever what is shown does, and does not depend on how the module numbers things. */
  readonly text: string;
  /** The members of the module that have to be shown with it. */
  readonly leadsTo: readonly Operation[];
}
