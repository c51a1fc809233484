// Needs about 200 MiB of stack.
#include <stdio.h>
int descend(int depth) {
    volatile char frame[1000];
    frame[0] = 0;
    return depth ? descend(depth - 1) + frame[0] : 0;
}
int main() {
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b + descend(200000));
}
