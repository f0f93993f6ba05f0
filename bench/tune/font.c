// Draws the first glyphs of each font that is named, in several ways, and prints a checksum.
#include <stb/stb_truetype.h>
#include <stdio.h>

static unsigned char font[1 << 24], atlas[512 * 512];
static unsigned sum;

static void add(const unsigned char *pixels, int count) {
  for (int at = 0; pixels && at < count; at++) sum = sum * 31 + pixels[at];
}

int main(int argc, char **argv) {
  for (int index = 1; index < argc; index++) {
    FILE *file = fopen(argv[index], "rb");
    stbtt_fontinfo info;
    if (!file || !fread(font, 1, sizeof font, file) || !stbtt_InitFont(&info, font, 0)) return 1;
    fclose(file);
    for (int letter = 32; letter < 1200; letter++) {
      int width = 0, height = 0;
      for (int size = 12; size < 100; size += 17) {
        float scale = stbtt_ScaleForPixelHeight(&info, size);
        unsigned char *pixels = stbtt_GetCodepointBitmap(&info, 0, scale, letter, &width, &height, 0, 0);
        add(pixels, width * height);
        stbtt_FreeBitmap(pixels, 0);
      }
      sum += stbtt_GetCodepointKernAdvance(&info, 'A', letter);
      if (letter >= 128) continue;
      float scale = stbtt_ScaleForPixelHeight(&info, 32);
      unsigned char *field = stbtt_GetCodepointSDF(&info, scale, letter, 4, 128, 16, &width, &height, 0, 0);
      add(field, width * height);
      stbtt_FreeSDF(field, 0);
    }
    stbtt_pack_context packer;
    stbtt_packedchar places[96];
    stbtt_PackBegin(&packer, atlas, 512, 512, 0, 1, 0);
    stbtt_PackSetOversampling(&packer, 2, 2);
    stbtt_PackFontRange(&packer, font, 0, 20, 32, 96, places);
    stbtt_PackEnd(&packer);
    add(atlas, sizeof atlas);
    printf("%u\n", sum);
  }
}
