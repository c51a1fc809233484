// A fixed amount of the work that solutions do: arithmetic, branches and a table in the cache.
#include <stdint.h>
#include <stdio.h>

enum { CELLS = 1 << 15, ROUNDS = 12000000 };
static uint32_t table[CELLS];

int main(void) {
    uint64_t state = 1, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        uint32_t *cell = &table[(state >> 40 ^ sum) % CELLS];
        if (state >> 63)
            *cell += sum % 1000000007;
        else
            sum += *cell ^ state >> 32;
    }
    printf("%llu\n", (unsigned long long)sum);
}
