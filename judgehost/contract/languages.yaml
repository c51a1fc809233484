# compile      runs in /box, among the sources. What it leaves there is the program.
#              {sources} stands for the files with one of the extensions.
# run          sees that folder as /box, read-only. It may use {entry_point}, and {heap_mib} and
#              {stack_mib}, which follow the memory limit.
# version      prints the toolchain's version as its first line.
# known_good   reads two integers and prints their sum. A host offers the language while it passes.
# conventions  how sources are named and decoded, and how the entry point is found.
# folders      patterns of folders that the toolchain needs beside /usr.

- id: c
  name: C
  extensions: [c]
  compile: [gcc, -x, c, -std=gnu17, -O2, -pipe, -static, -DONLINE_JUDGE, -o, .main, '{sources}', -lm]
  run: [/box/.main]
  version: [gcc, --version]
  known_good:
    name: sum.c
    source: |
      #include <stdio.h>
      int main(void) {
          int a, b;
          if (scanf("%d %d", &a, &b) == 2) printf("%d\n", a + b);
      }

- id: cpp
  name: C++
  extensions: [cpp, cc, cxx, c++, C]
  compile: [g++, -x, c++, -std=gnu++20, -O2, -pipe, -static, -DONLINE_JUDGE, -o, .main, '{sources}']
  run: [/box/.main]
  version: [g++, --version]
  known_good:
    name: sum.cpp
    source: |
      #include <iostream>
      int main() {
          int a, b;
          std::cin >> a >> b;
          std::cout << a + b << '\n';
      }

- id: java
  name: Java
  extensions: [java]
  entry_point_name: Main class
  file_name_pattern: '(?m)^[ \t]*(?:final[ \t]+)?public[ \t]+(?:final[ \t]+)?class[ \t]+(\w+)'
  conventions: java
  folders: [/etc/java*]
  compile: [javac, -J-XX:+UseSerialGC, -J-XX:TieredStopAtLevel=1, -J-XX:-UsePerfData,
            -J-XX:ActiveProcessorCount=1, '-J-Xmx{heap_mib}m', -J-Xss64m,
            -encoding, UTF-8, -proc:none, -d, ., '{sources}']
  # A young generation of a sixth leaves the rest of the heap to a single large array.
  run: [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:ActiveProcessorCount=1, -XX:NewRatio=5,
        '-Xms{heap_mib}m', '-Xmx{heap_mib}m', '-Xss{stack_mib}m', -Xlog:disable,
        -Dfile.encoding=UTF-8, -DONLINE_JUDGE=true, -cp, /box, '{entry_point}']
  version: [java, -XX:+UseSerialGC, -Xmx64m, --version]
  known_good:
    name: Sum.java
    source: |
      public class Sum {
          public static void main(String[] args) {
              java.util.Scanner in = new java.util.Scanner(System.in);
              System.out.println(in.nextInt() + in.nextInt());
          }
      }

- id: python3
  name: Python 3 (PyPy)
  extensions: [py, py3]
  entry_point_name: Main file
  conventions: python
  compile: [pypy3, -I, -m, py_compile, '{sources}']
  run: [pypy3, '/box/{entry_point}']
  version:
    - pypy3
    - -c
    - import sys; print("PyPy %d.%d.%d" % sys.pypy_version_info[:3], "(Python %s)" % sys.version.split()[0])
  known_good: &python_sum
    name: sum.py
    source: |
      print(sum(map(int, input().split())))

- id: cpython3
  name: Python 3 (CPython)
  extensions: [py, py3]
  entry_point_name: Main file
  conventions: python
  compile: [python3, -I, -m, py_compile, '{sources}']
  run: [python3, '/box/{entry_point}']
  version: [python3, --version]
  known_good: *python_sum
