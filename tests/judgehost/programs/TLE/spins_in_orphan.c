// Nobody waits for the grandchild, so only a cgroup sees its time.
#include <unistd.h>
int main(void) {
    if (fork()) return sleep(60);
    setsid();
    if (fork()) return 0;
    for (;;) {}
}
