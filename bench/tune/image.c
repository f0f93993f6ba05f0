// Decodes each image that is named, and prints its size and a checksum of its pixels.
#include <stb/stb_image.h>
#include <stdio.h>

int main(int argc, char **argv) {
  for (int index = 1; index < argc; index++) {
    for (int wanted = 0; wanted <= 4; wanted++) {
      int width = 0, height = 0, channels = 0;
      unsigned char *pixels = stbi_load(argv[index], &width, &height, &channels, wanted);
      unsigned sum = 0;
      long count = pixels ? (long)width * height * (wanted ? wanted : channels) : 0;
      for (long at = 0; at < count; at++) sum = sum * 31 + pixels[at];
      printf("%d %d %d %u %s\n", width, height, channels, sum, pixels ? "" : stbi_failure_reason());
      stbi_image_free(pixels);
    }
  }
}
