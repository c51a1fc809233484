#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
char block[1 << 19];
int main(void) {
    for (int i = 0; i < 800; i++) {
        char name[20];
        sprintf(name, "/dev/shm/%d", i);
        int file = creat(name, 0600);
        write(file, block, sizeof block);
        close(file);
    }
}
