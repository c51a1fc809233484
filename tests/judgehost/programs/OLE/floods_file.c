#include <stdio.h>
int main(void) {
    FILE *file = fopen("log", "w");
    for (int i = 0; i < 10 << 20; i++) fputc('x', file);
}
