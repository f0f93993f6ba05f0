/* The program behind shapes.ll, which is made by:
   clang-22 -S -emit-llvm -Oz -Xclang -disable-llvm-passes -fno-discard-value-names shapes.c */
int printf(const char *, ...);

enum Kind { SQUARE, TRIANGLE, HEXAGON };

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static int area(enum Kind kind, int side) {
  switch (kind) {
  case SQUARE: return side * side;
  case TRIANGLE: return side * side * 433 / 1000;
  default: return side * side * 2598 / 1000;
  }
}

static unsigned mix(unsigned hash, unsigned value) {
  for (int round = 0; round < 4; round++) {
    hash = (hash ^ (value & 0xff)) * 16777619u;
    value >>= 8;
  }
  return hash ^ (hash >> 15);
}

int tiles(int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += 3 * i + 1;
  return total;
}

int main(int argc, char **argv) {
  int side = clamp(argc * 7, 1, 100);
  unsigned hash = mix(2166136261u, area(SQUARE, side));
  hash = mix(hash, area(TRIANGLE, side));
  hash = mix(hash, area(HEXAGON, 10));
  printf("%u %d\n", mix(hash, side), tiles(side));
  return 0;
}
