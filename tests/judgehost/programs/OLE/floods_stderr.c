#include <stdio.h>
int main(void) { for (;;) fprintf(stderr, "%1000s", ""); }
