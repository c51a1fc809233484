/* Counts the pages after every second. */
#include <stdio.h>

int main(void) {
    int n;
    long long wanted, periods[1000], time = 0, pages = 0;
    if (scanf("%d %lld", &n, &wanted) != 2) return 1;
    for (int i = 0; i < n; i++)
        if (scanf("%lld", &periods[i]) != 1) return 1;
    while (pages < wanted) {
        time++;
        for (int i = 0; i < n; i++) pages += time % periods[i] == 0;
    }
    printf("%lld\n", time);
    return 0;
}
