#include <pthread.h>
void *spin(void *unused) { for (;;) {} }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, spin, 0);
    pthread_exit(0);
}
