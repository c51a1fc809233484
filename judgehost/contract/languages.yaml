# compile      runs in /box, among the sources. What it leaves there is the program.
#              {sources} stands for the files with one of the extensions, {flags} for `flags`.
# run          sees that folder as /box, read-only. It may use {entry_point}, and {heap_mib} and
#              {stack_mib}, which follow the memory limit.
# version      prints the toolchain's version as its first line.
# known_good   reads two integers and prints their sum. A host offers the language while it passes.
# conventions  how sources are named and decoded, and how the entry point is found.
# folders      patterns of folders that the toolchain needs beside /usr.
#
# These only make compiling faster, by adding to {flags}. What fails with them is tried without.
# flags_if_found  flags for hosts that have a file.
# prebuilt        a host runs `build` once among `files`, and the compiler sees the result as
#                 /prebuilt. The first that suits is used. One with `first_include` suits only if
#                 every source starts by including that header, so nothing can alter its meaning.

- id: c
  name: C
  extensions: [c]
  flags: [-std=gnu17, -O2, -pipe, -static, -DONLINE_JUDGE]
  compile: [gcc, -x, c, '{flags}', -o, .main, '{sources}', -lm]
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
  flags: [-std=gnu++20, -O2, -pipe, -static, -DONLINE_JUDGE]
  compile: [g++, -x, c++, '{flags}', -o, .main, '{sources}']
  flags_if_found: {/usr/libexec/mold/ld: [-B/usr/libexec/mold]}  # GCC 11 has no -fuse-ld=mold
  prebuilt:
    - first_include: bits/stdc++.h
      files: {bits/stdc++.h: '#include_next <bits/stdc++.h>'}
      build: &precompile [g++, -x, c++-header, '{flags}', '{sources}']
      flags: &precompiled [-isystem, /prebuilt]
    - first_include: iostream
      files: {iostream: '#include_next <iostream>'}
      build: *precompile
      flags: *precompiled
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
  flags: [-J-XX:+UseSerialGC, -J-XX:TieredStopAtLevel=1, -J-XX:-UsePerfData,
          -J-XX:ActiveProcessorCount=1, '-J-Xmx{heap_mib}m', -J-Xss64m, -encoding, UTF-8, -proc:none]
  compile: [javac, '{flags}', -d, ., '{sources}']
  prebuilt:
    - build: [javac, '{flags}', -J-XX:ArchiveClassesAtExit=javac.jsa, '{sources}']
      flags: [-J-XX:SharedArchiveFile=/prebuilt/javac.jsa, -J-Xlog:disable]
      files:
        Typical.java: |
          import java.io.*;
          import java.util.*;
          public class Typical {
              record Pair(int first, long second) {}
              public static void main(String[] args) throws IOException {
                  List<Pair> pairs = new ArrayList<>();
                  try (var in = new BufferedReader(new InputStreamReader(System.in))) {
                      for (String word : in.readLine().split(" "))
                          pairs.add(new Pair(Integer.parseInt(word), new int[] {1}[0]));
                  }
                  pairs.sort((a, b) -> a.first() > b.first() ? 1 : -1);
                  switch (pairs.size()) { case 0: break; default: System.out.println("" + pairs); }
              }
          }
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
