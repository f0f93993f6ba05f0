// Runs a script on the text of a file, which it gets as `input`, and prints its value.
#include <duktape.h>
#include <stdio.h>

static char text[1 << 24];

static void push_file(duk_context *context, const char *path) {
  FILE *file = fopen(path, "rb");
  duk_push_lstring(context, text, fread(text, 1, sizeof text, file));
  fclose(file);
}

int main(int argc, char **argv) {
  duk_context *context = duk_create_heap_default();
  push_file(context, argv[2]);
  duk_put_global_string(context, "input");
  push_file(context, argv[1]);
  int status = duk_peval(context);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return status;
}
