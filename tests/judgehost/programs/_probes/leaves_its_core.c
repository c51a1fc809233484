// Asks for every processor, and waits with a child until its input ends.
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    cpu_set_t all;
    memset(&all, 255, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    if (fork()) dprintf(1, "asked\n");
    getchar();
}
