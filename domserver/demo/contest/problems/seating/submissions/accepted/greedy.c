/* Each seat goes to the school with the most guests left, other than the neighbour's. */
#include <stdio.h>

int main(void) {
    char seats[1001];
    int left[128] = {0}, previous = 0;
    if (scanf("%1000s", seats) != 1) return 1;
    for (char *seat = seats; *seat; seat++) left[(int)*seat]++;
    for (char *seat = seats; *seat; seat++) {
        int best = 0;
        for (int school = 'A'; school <= 'Z'; school++)
            if (school != previous && left[school] > left[best]) best = school;
        if (!best) {
            puts("impossible");
            return 0;
        }
        left[best]--;
        *seat = previous = best;
    }
    puts(seats);
    return 0;
}
