/* The program behind colors.ll, which is made by:
   clang-22 -S -emit-llvm -O1 -fno-discard-value-names colors.c */
int printf(const char *, ...);

typedef struct { int r, g, b, a; } Color;

/* Four lanes do the same work, so vector code is shorter. */
__attribute__((noinline)) void blend(Color *restrict out, const Color *x, const Color *y, int weight) {
  out->r = (x->r * weight + y->r) >> 4;
  out->g = (x->g * weight + y->g) >> 4;
  out->b = (x->b * weight + y->b) >> 4;
  out->a = (x->a * weight + y->a) >> 4;
}

/* Each lane does something else, so vector code is longer. */
__attribute__((noinline)) void scramble(Color *out, int x, int y) {
  out->r = x + y;
  out->g = x * y;
  out->b = x ^ y;
  out->a = x - y;
}

/* The two may overlap, so the order of the accesses matters. */
__attribute__((noinline)) void smear(int *out, const int *in) {
  out[0] = in[0] + 1;
  out[1] = in[1] + 1;
  out[2] = in[2] + 1;
  out[3] = in[3] + 1;
}

int main(int argc, char **argv) {
  Color x, y, mixed;
  int row[5] = { argc };
  scramble(&x, argc + 20, 7);
  scramble(&y, 90, argc + 2);
  blend(&mixed, &x, &y, 11);
  smear(row + 1, row);
  printf("%d %d %d %d %d\n", mixed.r, mixed.g, mixed.b, mixed.a, row[4]);
  return 0;
}
