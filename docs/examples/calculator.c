/* The program behind calculator.ll, which is made by:
   clang-22 -S -emit-llvm -Oz -fno-discard-value-names calculator.c */
int printf(const char *, ...);

typedef struct { const char *at; const char *error; } Reader;

static long sum(Reader *reader);

static int accept(Reader *reader, char wanted) {
  while (*reader->at == ' ') reader->at++;
  if (*reader->at != wanted) return 0;
  reader->at++;
  return 1;
}

static long atom(Reader *reader) {
  if (accept(reader, '-')) return -atom(reader);
  if (accept(reader, '(')) {
    long inner = sum(reader);
    if (!accept(reader, ')')) reader->error = "expected )";
    return inner;
  }
  const char *start = reader->at;
  long number = 0;
  while (*reader->at >= '0' && *reader->at <= '9') number = 10 * number + (*reader->at++ - '0');
  if (reader->at == start) reader->error = "expected a number";
  return number;
}

static long product(Reader *reader) {
  long value = atom(reader);
  for (;;) {
    if (accept(reader, '*')) value *= atom(reader);
    else if (accept(reader, '/')) {
      long divisor = atom(reader);
      if (divisor == 0) reader->error = "division by zero";
      else value /= divisor;
    } else return value;
  }
}

static long sum(Reader *reader) {
  long value = product(reader);
  for (;;) {
    if (accept(reader, '+')) value += product(reader);
    else if (accept(reader, '-')) value -= product(reader);
    else return value;
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    Reader reader = { argv[i], 0 };
    long value = sum(&reader);
    if (!accept(&reader, 0) && !reader.error) reader.error = "expected an operator";
    if (reader.error) printf("%s: %s\n", argv[i], reader.error);
    else printf("%s = %ld\n", argv[i], value);
  }
  return 0;
}
