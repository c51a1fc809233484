// They hold no data, but each takes the kernel's memory.
#include <stdio.h>
#include <sys/stat.h>
int main(void) {
    for (int i = 0; i < 1000000; i++) {
        char name[256];
        sprintf(name, "%0250d", i);
        mknod(name, S_IFREG | 0600, 0);
    }
}
