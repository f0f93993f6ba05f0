/** One way to make a program smaller, for `reduce`. An edit that leaves invalid IR is taken back untested. */
export interface Reduction<Root, Target = unknown> {
  /** What progress calls it, such as `blocks`. */
  readonly name: string;
  /** All that it could drop now. */
  find(root: Root): readonly Target[];
  /**
   * Drops a group of the targets. It is called many times after one `find`, and `dropped` holds the targets of the groups
   * that have gone since. Each edit must make the program smaller by some measure, or the reduction never ends.
   */
  drop(group: readonly Target[], root: Root, dropped: ReadonlySet<Target>): void;
  /** @internal Set if it is costly to drop all the targets and take that back, and nearly every test needs one of them. */
  readonly isOneUsuallyNeeded?: boolean;
}
