#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct flags { unsigned low : 3, high : 5; };

int main(void) {
  printf("%d|%5d|%-5d|%05d|%+d|%.3d|%u|%lu|%hhd|%#x|%X|%#o|%c|%%\n", -3, 42, 42, -42, 7, 5, -1, -1L, 200, 255, 255, 8, 'a');
  printf("%f|%.2f|%10.3e|%g|%g|%g|%G|%08.2f|%*d|%.0f\n", 1.5, 2.675, 12345.678, 1e5, 1e6, 1e-5, 1e-10, -3.14159, 4, 1, 2.5);
  printf("%s|%.2s|%5s|%f|%5g\n", "text", "text", "ab", INFINITY, -INFINITY);

  char *text = calloc(4, 4), line[8];
  strcat(strcpy(text, "one"), ", two");
  text = realloc(text, 64);
  strncat(text, "three", 2);
  puts(text);
  printf("%zu %d %d %d\n", strlen(text), strcmp(text, "one") > 0, strncmp(text, "only", 2), memcmp(text, "ond", 3) > 0);
  printf("%s %s %s %zu %zu\n", strchr(text, 't'), strrchr(text, 't'), strstr(text, "wo"), strspn(text, "neo"), strcspn(text, " "));
  memmove(text + 1, text, 4);
  memset(text, '-', 1);
  printf("%d %s ", snprintf(line, sizeof line, "%s", text), line);
  putchar('\n');
  free(text);

  int exponent;
  printf("%d %ld %d %g %g %g %g\n", abs(-4), labs(-5), atoi(" -12x"), sqrt(2), pow(2, 0.5), fmod(7.5, 2), expf(1));
  printf("%g %g %ld %g\n", fmax(1, NAN), frexp(12, &exponent), lround(-2.5), hypot(3, 4));

  struct flags f;
  f.low = 13;
  f.high = exponent;
  printf("%d %d\n", f.low, f.high);
  return 0;
}
