/* Finds what two lists of numbers have in common. */

/** The most cells in the table of an exact comparison. Longer lists are compared by a rule of thumb. */
const MAX_TABLE = 2 ** 18;

type IndexPair = readonly [left: number, right: number];

/** The indices of a longest strictly rising subsequence. Negative numbers are never part of it. */
export function longestRising(numbers: readonly number[]): number[] {
  // For each length, the index of the least number that ends a subsequence of that length.
  const ends: number[] = [];
  const before = new Array<number>(numbers.length);
  numbers.forEach((number, index) => {
    if (number < 0) return;
    let high = ends.length;
    let low = high > 0 && numbers[ends[high - 1]] < number ? high : 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (numbers[ends[middle]] < number) low = middle + 1;
      else high = middle;
    }
    before[index] = low === 0 ? -1 : ends[low - 1];
    ends[low] = index;
  });
  const indices: number[] = [];
  for (let index = ends.at(-1) ?? -1; index >= 0; index = before[index]) indices.push(index);
  return indices.reverse();
}

/** The places of a long common subsequence, in no particular order. */
export function commonSubsequence(left: readonly number[], right: readonly number[]): IndexPair[] {
  const pairs: IndexPair[] = [];
  const shorter = Math.min(left.length, right.length);
  let head = 0;
  for (; head < shorter && left[head] === right[head]; head++) pairs.push([head, head]);
  let tail = 0;
  for (; head + tail < shorter && left.at(-1 - tail) === right.at(-1 - tail); tail++)
    pairs.push([left.length - 1 - tail, right.length - 1 - tail]);
  if (head + tail === shorter) return pairs;

  const leftRest = left.slice(head, left.length - tail);
  const rightRest = right.slice(head, right.length - tail);
  const compare = leftRest.length * rightRest.length <= MAX_TABLE ? compareExactly : compareGreedily;
  for (const [leftIndex, rightIndex] of compare(leftRest, rightRest)) pairs.push([head + leftIndex, head + rightIndex]);
  return pairs;
}

function compareExactly(left: readonly number[], right: readonly number[]): IndexPair[] {
  const width = right.length + 1;
  // A cell holds the length of the longest common subsequence of what starts at its row and its column.
  const lengths = new Uint16Array((left.length + 1) * width);
  for (let row = left.length - 1; row >= 0; row--) {
    for (let column = right.length - 1; column >= 0; column--) {
      const cell = row * width + column;
      lengths[cell] =
        left[row] === right[column]
          ? lengths[cell + width + 1] + 1
          : Math.max(lengths[cell + width], lengths[cell + 1]);
    }
  }
  const pairs: IndexPair[] = [];
  let row = 0;
  let column = 0;
  while (row < left.length && column < right.length) {
    const cell = row * width + column;
    if (left[row] === right[column]) {
      pairs.push([row, column]);
      row++;
      column++;
    } else if (lengths[cell + width] >= lengths[cell + 1]) row++;
    else column++;
  }
  return pairs;
}

/** How many numbers the greedy comparison looks at together, and how many of them it settles before it moves on. */
const WINDOW = 256;
const STRIDE = WINDOW / 2;

/** Slides a window along both lists, so it follows any number of differences that are each shorter than the window. */
function compareGreedily(left: readonly number[], right: readonly number[]): IndexPair[] {
  const pairs: IndexPair[] = [];
  let row = 0;
  let column = 0;
  while (row < left.length && column < right.length) {
    const found = compareExactly(left.slice(row, row + WINDOW), right.slice(column, column + WINDOW)).slice(0, STRIDE);
    for (const [down, across] of found) pairs.push([row + down, column + across]);
    const [down, across] = found.at(-1) ?? [-1, -1];
    row += down + 1;
    column += across + 1;
    // Where little is alike, the longer list skips ahead, so that the time stays linear.
    if (down + across >= STRIDE) continue;
    if (left.length - row > right.length - column) row += STRIDE;
    else column += STRIDE;
  }
  return pairs;
}
