"""Problems and their solutions, in a form that every contender can load."""

import bisect
import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

MEMORY_MIB = 1024


class Workload(NamedTuple):
    id: str
    tests: Sequence[tuple[Path, Path]]  # input and answer
    time_s: float = 2
    validator_flags: tuple[str, ...] = ()


class Source(NamedTuple):
    language: str
    name: str
    text: str

    def never_seen(self) -> "Source":
        """No cache of compiled programs may answer for it."""
        mark = "#" if self.language == "python3" else "//"
        return self._replace(text=f"{self.text}\n{mark} {next(_serial_numbers)}\n")


_serial_numbers = itertools.count()

SUM_C = Source(
    "c",
    "sum.c",
    r"""#include <stdio.h>
int main(void) {
    long first, second;
    if (scanf("%ld%ld", &first, &second) == 2) printf("%ld\n", first + second);
}
""",
)

_RISING_BODY = r"""
using namespace std;
int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    size_t count;
    cin >> count;
    vector<long long> values(count), tails;
    map<long long, int> occurrences;
    for (long long &value : values) {
        cin >> value;
        ++occurrences[value];
        size_t length = lower_bound(tails.begin(), tails.end(), value) - tails.begin();
        if (length == tails.size()) tails.push_back(value);
        tails[length] = value;
    }
    sort(values.begin(), values.end());
    cout << tails.size() << " " << occurrences.size() << " " << values[count / 2] << "\n";
}
"""


def _rising_cpp(*headers: str, first_line: str = "") -> Source:
    includes = "".join(f"#include <{header}>\n" for header in headers)
    return Source("cpp", "rising.cpp", first_line + includes + _RISING_BODY)


RISING_CPP = _rising_cpp("bits/stdc++.h")
RISING_CPP_OWN_HEADERS = _rising_cpp("algorithm", "iostream", "map", "vector")
RISING_CPP_IOSTREAM_FIRST = _rising_cpp("iostream", "algorithm", "map", "vector")
RISING_CPP_PRAGMA_FIRST = _rising_cpp("bits/stdc++.h", first_line='#pragma GCC optimize("O3")\n')

RISING_JAVA = Source(
    "java",
    "Rising.java",
    """import java.io.*;
import java.util.*;
public class Rising {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        long[] values = new long[Integer.parseInt(in.readLine())];
        StringTokenizer words = new StringTokenizer(in.readLine());
        TreeSet<Long> tails = new TreeSet<>(), distinct = new TreeSet<>();
        for (int i = 0; i < values.length; i++) {
            distinct.add(values[i] = Long.parseLong(words.nextToken()));
            Long replaced = tails.ceiling(values[i]);
            if (replaced != null) tails.remove(replaced);
            tails.add(values[i]);
        }
        Arrays.sort(values);
        System.out.println(tails.size() + " " + distinct.size() + " " + values[values.length / 2]);
    }
}
""",
)

RISING_PYTHON = Source(
    "python3",
    "rising.py",
    """from bisect import bisect_left
count, values, tails = int(input()), list(map(int, input().split())), []
for value in values:
    length = bisect_left(tails, value)
    tails[length : length + 1] = [value]
print(len(tails), len(set(values)), sorted(values)[count // 2])
""",
)


def sums(folder: Path, count: int) -> Workload:
    return _written(
        folder, f"sums{count}", [(f"{n} {n * n}", f"{n + n * n}") for n in range(count)]
    )


def rising(folder: Path) -> Workload:
    """The longest rising subsequence, the distinct values and the median of 1,000 numbers."""
    tests = []
    for seed in range(20):
        values = random.Random(seed).choices(range(10**6), k=1000)
        tails: list[int] = []
        for value in values:
            length = bisect.bisect_left(tails, value)
            tails[length : length + 1] = [value]
        answer = f"{len(tails)} {len(set(values))} {sorted(values)[500]}"
        tests.append((f"1000\n{' '.join(map(str, values))}", answer))
    return _written(folder, "rising", tests)


def _written(folder: Path, name: str, tests: list[tuple[str, str]]) -> Workload:
    paths = [(folder / f"{name}-{n}.in", folder / f"{name}-{n}.ans") for n in range(len(tests))]
    for path, text in zip(itertools.chain(*paths), itertools.chain(*tests), strict=True):
        path.write_text(text + "\n")
    return Workload(name, paths)
