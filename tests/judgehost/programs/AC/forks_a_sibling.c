// Such a process would be a child of whatever started the program, which must not wait on it.
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
char stack[1 << 16];
int end(void *unused) { return 0; }
int main(void) {
    clone(end, stack + sizeof stack, CLONE_PARENT | SIGCHLD, 0);
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
