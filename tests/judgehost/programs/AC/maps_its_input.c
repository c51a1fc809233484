// Fast readers do this, and it needs standard input to be a file.
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
int main(void) {
    struct stat input;
    fstat(0, &input);
    int a, b;
    sscanf(mmap(0, input.st_size, PROT_READ, MAP_PRIVATE, 0, 0), "%d %d", &a, &b);
    printf("%d\n", a + b);
}
