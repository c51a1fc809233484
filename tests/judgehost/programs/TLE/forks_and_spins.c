// Asks for 512 processes.
#include <unistd.h>
int main(void) {
    for (int i = 0; i < 9; i++) fork();
    for (;;) {}
}
