#include <signal.h>
#include <unistd.h>
int main(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, 0);
    for (int fd = 0; fd < 3; fd++) close(fd);
    for (;;) {}
}
