"""Runs in copydetect's environment. Prints what `domserver similarity --csv` would, by its scores.

Each row has the larger, the mean and the smaller of the two files' overlaps.
"""

import sys
from itertools import combinations
from pathlib import Path

from copydetect import CopyDetector

folder, noise = sys.argv[1], int(sys.argv[2])
detector = CopyDetector(
    test_dirs=[folder], noise_t=noise, guarantee_t=noise, silent=True, autoopen=False
)
detector.run()
columns = {name: number for number, name in enumerate(detector.ref_files)}
for (row, a), (_, b) in combinations(enumerate(detector.test_files), 2):
    overlaps = detector.similarity_matrix[row, columns[b]]
    print(Path(a).name, Path(b).name, max(overlaps), overlaps.mean(), min(overlaps), sep=",")
