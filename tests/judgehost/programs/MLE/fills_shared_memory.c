#include <string.h>
#include <sys/mman.h>
int main(void) {
    int size = 400 << 20;
    memset(mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, size);
}
