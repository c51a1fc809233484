# docs/languages.md explains the keys. Ids and extensions are the problem package format's.
# A host tests the languages in this order, so those that compile slowly come last.

- id: c
  name: C
  extensions: [c]
  debian_packages: [gcc, libc6-dev]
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
  debian_packages: [g++, mold]
  flags: [-std=gnu++20, -O2, -pipe, -static, -DONLINE_JUDGE]
  flags_since: {'14': [-std=gnu++23]}
  compile: [g++, -x, c++, '{flags}', -o, .main, '{sources}']
  flags_if_found:  # GCC 11 has no -fuse-ld=mold
    /usr/libexec/mold/ld: [-B/usr/libexec/mold, -s, '-Wl,--build-id=none']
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
  text: utf8
  has_runtime: true
  debian_packages: [default-jdk-headless]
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
          public static void main(String[] args) throws Exception {
              String[] words = new String(System.in.readAllBytes()).trim().split(" ");
              System.out.println(Integer.parseInt(words[0]) + Integer.parseInt(words[1]));
          }
      }

- id: python3
  name: Python 3 (PyPy)
  extensions: [py, py3]
  entry_point_name: Main file
  conventions: python
  has_runtime: true
  debian_packages: [pypy3]
  library_folders: &python_folders [/usr/lib*/py*/*-packages, /usr/local/lib*/py*/*-packages,
                                    /usr/share/python-wheels]
  libraries: &python_libraries [bitarray, gmpy2, more_itertools, mpmath, networkx, numba, numpy,
                                pandas, scipy, shapely, sortedcontainers, sympy]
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
  has_runtime: true
  recognised_by: '(?m)^(?:import|from)[ \t]+(?:numba|numpy|pandas|scipy)\b'
  debian_packages: [python3, python3-numpy, python3-scipy, python3-sortedcontainers]
  library_folders: *python_folders
  libraries: *python_libraries
  compile: [python3, -I, -m, py_compile, '{sources}']
  run: [python3, '/box/{entry_point}']
  version: [python3, --version]
  known_good: *python_sum

- id: javascript
  name: JavaScript
  extensions: [js, mjs, cjs]
  entry_point_name: Main file
  conventions: main_file
  text: utf8
  has_runtime: true
  debian_packages: [nodejs]
  compile: [sh, -c, 'for source; do node --check "$source" || exit 1; done', sh, '{sources}']
  run: [node, '--stack-size={stack_kib}', '--max-old-space-size={heap_mib}', '/box/{entry_point}']
  version: [node, -p, '"Node.js " + process.versions.node']
  known_good:
    name: sum.js
    source: |
      const [a, b] = require("fs").readFileSync(0, "utf8").split(" ").map(Number);
      console.log(String(a + b));

# Types are not checked: that would take declarations for Node.js, which a host may not have.
- id: typescript
  name: TypeScript
  extensions: [ts]
  entry_point_name: Main file
  conventions: main_file
  text: utf8
  has_runtime: true
  debian_packages: [esbuild, nodejs]
  compile: [esbuild, './{entry_point}', --bundle, --platform=node, --target=es2021,
            --log-level=error, --outfile=.main.cjs]
  run: [node, '--stack-size={stack_kib}', '--max-old-space-size={heap_mib}', /box/.main.cjs]
  version: [sh, -c, 'echo "esbuild $(esbuild --version), Node.js $(node -p process.versions.node)"']
  known_good:
    name: sum.ts
    source: |
      import { readFileSync } from "fs";
      const [a, b]: number[] = readFileSync(0, "utf8").split(" ").map(Number);
      console.log(String(a + b));

- id: rust
  name: Rust
  extensions: [rs]
  entry_point_name: Main file
  conventions: main_file
  main_pattern: '\bfn\s+main\b'
  text: utf8
  debian_packages: [rustc-web|rustc]
  flags: [-Copt-level=3, -Cstrip=symbols, --edition=2021, --cfg, online_judge]
  compile: [rustc, '{flags}', --crate-name=main, --crate-type=bin, -o, .main, './{entry_point}']
  run: [/box/.main]
  version: [rustc, --version]
  known_good:
    name: sum.rs
    source: |
      fn main() {
          let mut line = String::new();
          std::io::stdin().read_line(&mut line).unwrap();
          let numbers = line.split_whitespace().map(|word| word.parse::<i32>().unwrap());
          println!("{}", numbers.sum::<i32>());
      }

- id: go
  name: Go
  extensions: [go]
  lone_stem: main  # Go skips files such as a_test.go and _a.go
  text: utf8
  debian_packages: [golang-go]
  compile: [env, CGO_ENABLED=0, GO111MODULE=off, go, build, -o, .main, '{sources}']
  run: [env, 'GOMEMLIMIT={heap_mib}MiB', /box/.main]
  version: [go, version]
  known_good:
    name: sum.go
    source: |
      package main
      import "fmt"
      func main() {
          var a, b int
          fmt.Scan(&a, &b)
          fmt.Println(a + b)
      }

- id: csharp
  name: C#
  extensions: [cs]
  text: utf8
  has_runtime: true
  debian_packages: [mono-mcs, libmono-system-core4.0-cil, libmono-system-numerics4.0-cil]
  folders: [/etc/mono*]
  flags: [-optimize+, -unsafe, -codepage:utf8, -define:ONLINE_JUDGE, -r:System.Numerics]
  compile: [mcs, '{flags}', -out:main.exe, '{sources}']
  run: [env, 'MONO_GC_PARAMS=soft-heap-limit={heap_mib}m', mono, /box/main.exe]
  version: [mono, --version]
  known_good:
    name: sum.cs
    source: |
      class Sum {
          static void Main() {
              var words = System.Console.ReadLine().Split(' ');
              System.Console.WriteLine(int.Parse(words[0]) + int.Parse(words[1]));
          }
      }

- id: pascal
  name: Pascal
  extensions: [pas, p]
  entry_point_name: Main file
  conventions: main_file
  main_pattern: '(?is)\A(?!.*(?m:^[ \t]*+unit[ \t]++[\w.]++[ \t]*+;))'
  text: bytes
  debian_packages: [fp-compiler, fp-units-rtl, fp-units-fcl]
  # A box does not see /etc/fpc.cfg, so the flags say what it would.
  flags: [-n, -O2, -Sgic, -Xs, -vew, -dONLINE_JUDGE,
          '-Fu/usr/lib/x86_64-linux-gnu/fpc/$fpcversion/units/$fpctarget/*',
          '-Fu/usr/lib/aarch64-linux-gnu/fpc/$fpcversion/units/$fpctarget/*']
  compile: [fpc, '{flags}', -o./main.bin, './{entry_point}']
  run: [/box/main.bin]
  version: [sh, -c, 'echo "Free Pascal $(fpc -n -iV)"']
  known_good:
    name: sum.pas
    source: |
      var a, b: longint;
      begin
        read(a, b);
        writeln(a + b)
      end.

- id: ruby
  name: Ruby
  extensions: [rb]
  entry_point_name: Main file
  conventions: main_file
  text: bytes
  has_runtime: true
  debian_packages: [ruby]
  compile: [sh, -c, 'for source; do ruby -c "$source" >/dev/null || exit 1; done', sh, '{sources}']
  run: [env, 'RUBY_THREAD_VM_STACK_SIZE={stack_bytes}', ruby, -I/box, '/box/{entry_point}']
  version: [ruby, --version]
  known_good:
    name: sum.rb
    source: |
      puts gets.split.sum(&:to_i)

- id: php
  name: PHP
  extensions: [php]
  entry_point_name: Main file
  conventions: main_file
  text: bytes
  has_runtime: true
  debian_packages: [php-cli, php-bcmath, php-gmp, php-mbstring]
  folders: [/etc/php*]
  compile:
    - sh
    - -c
    - 'for source; do said=$(php -n -l "$source") || {{ echo "$said"; exit 1; }}; done'
    - sh
    - '{sources}'
  run: [php, -d, memory_limit=-1, -d, display_errors=stderr, -d, log_errors=0, -d, ffi.enable=0,
        -d, short_open_tag=1, '/box/{entry_point}']
  version: [php, -n, -r, 'echo "PHP ", PHP_VERSION;']
  known_good:
    name: sum.php
    source: |
      <?php
      fscanf(STDIN, "%d %d", $a, $b);
      echo $a + $b, "\n";

- id: perl
  name: Perl
  extensions: [pl, pm]
  entry_point_name: Main file
  conventions: main_file
  text: bytes
  has_runtime: true
  debian_packages: [perl]
  compile: [perl, -I., -c, './{entry_point}']
  run: [perl, -I/box, '/box/{entry_point}']
  version: [perl, -e, 'printf "Perl %vd", $^V']
  known_good:
    name: sum.pl
    source: |
      my ($x, $y) = split ' ', <STDIN>;
      print $x + $y, "\n";

- id: lua
  name: Lua
  extensions: [lua]
  entry_point_name: Main file
  conventions: main_file
  text: bytes
  has_runtime: true
  debian_packages: [lua5.4]
  # Given several files at once, luac 5.4.4 crashes.
  compile: [sh, -c, 'for source; do luac5.4 -p "$source" || exit 1; done', sh, '{sources}']
  run: [env, 'LUA_PATH=/box/?.lua', lua5.4, '/box/{entry_point}']
  version: [lua5.4, -v]
  known_good:
    name: sum.lua
    source: |
      local a, b = io.read("n", "n")
      print(a + b)

- id: ocaml
  name: OCaml
  extensions: [ml]
  lone_stem: main  # queue.ml would hide the standard library's Queue
  text: bytes
  debian_packages: [ocaml]
  flags_since: {'0': [unix.cmxa, str.cmxa], '5': [-I, +unix, -I, +str, unix.cmxa, str.cmxa]}
  compile:
    - sh
    - -c
    - 'sorted=$(ocamldep -sort $(find . -name "*.ml" -o -name "*.mli")) && exec "$@" $sorted'
    - sh
    - ocamlopt
    - -O3
    - -o
    - .main
    - '{flags}'
  run: [env, 'OCAMLRUNPARAM=l={stack_bytes}', /box/.main]
  version: [ocaml, -version]
  known_good:
    name: sum.ml
    source: |
      let () = Scanf.scanf " %d %d" (fun a b -> Printf.printf "%d\n" (a + b))

- id: lisp
  name: Common Lisp
  extensions: [lisp, cl]
  entry_point_name: Main file
  conventions: main_file
  text: utf8
  has_runtime: true
  debian_packages: [sbcl]
  # Compiling a file may need what running its start defines, so it is only read for balance.
  compile:
    - sbcl
    - --noinform
    - --no-sysinit
    - --non-interactive
    - --eval
    - >-
      (with-open-file (source (sb-ext:parse-native-namestring (first (last *posix-argv*))))
      (handler-case (let ((*read-suppress* t)) (loop until (eq (read source nil :end) :end)))
      (error (fault) (format t "~a~%" fault) (exit :code 1))))
    - --end-toplevel-options
    - './{entry_point}'
  run: [env, -C, /box, sbcl, --dynamic-space-size, '{heap_mib}MB',
        --control-stack-size, '{stack_mib}MB', --script, '/box/{entry_point}']
  version: [sbcl, --version]
  known_good:
    name: sum.lisp
    source: |
      (format t "~d~%" (+ (read) (read)))

- id: prolog
  name: Prolog
  extensions: [pl, plg]
  recognised_by: '(?m)^(?::-|[a-z]\w*+(?:\([^\n#$]*\))?[ \t]*+:-)'
  text: utf8
  has_runtime: true
  debian_packages: [swi-prolog-core]
  # Loading would run the directives, so the terms are only read.
  compile:
    - swipl
    - -q
    - -g
    - >-
      use_module(library(prolog_source)), current_prolog_flag(argv, Arguments),
      forall((member(File, Arguments), file_name_extension(_, End, File),
      memberchk(End, [pl, plg])),
      (prolog_open_source(File, In), repeat,
      prolog_read_source_term(In, Term, _, [syntax_errors(error)]), Term == end_of_file, !))
    - -t
    - halt
    - --
    - '{sources}'
  # It calls main once, whether or not a directive asks for that.
  run:
    - swipl
    - -q
    - -O
    - '--stack-limit={heap_mib}m'
    - -g
    - >-
      forall(member(Start, [main, initialization(main), initialization(main, main)]),
      assertz(user:term_expansion((:- Start), []))),
      prompt(_, ''), set_prolog_flag(argv, []), expand_file_name('/box/*.{{pl,plg}}', Files),
      load_files(Files, [if(not_loaded)]), main
    - -t
    - halt
  version: [swipl, --version]
  known_good:
    name: sum.pl
    source: |
      main :-
          read_string(user_input, " ", "", _, A), read_string(user_input, "\n", "\r", _, B),
          number_string(X, A), number_string(Y, B), Sum is X + Y, writeln(Sum).

- id: fortran
  name: Fortran
  extensions: [f90, f95]
  text: bytes
  debian_packages: [gfortran]
  flags: [-O2, -ffree-line-length-none]
  # A module has to be read before its users. Each pass gets one level further.
  compile:
    - sh
    - -c
    - |
      for pass in $(find . -name "*.f9[05]" | tail -n +2); do
          "$@" -fsyntax-only 2>/dev/null && break
      done
      exec "$@" -o .main
    - sh
    - gfortran
    - '{flags}'
    - '{sources}'
  run: [/box/.main]
  version: [gfortran, --version]
  known_good:
    name: sum.f90
    source: |
      program total
        integer :: a, b
        read *, a, b
        print '(I0)', a + b
      end program

- id: ada
  name: Ada
  extensions: [adb, ads]
  entry_point_name: Main file
  conventions: main_file
  main_pattern: '(?im)^procedure\b'
  text: bytes
  debian_packages: [gnat]
  compile: [gnatmake, -q, -O2, -o, main.bin, './{entry_point}']
  run: [/box/main.bin]
  version: [gnatmake, --version]
  known_good:
    name: sum.adb
    source: |
      with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;
      procedure Sum is
         A, B : Integer;
      begin
         Get (A);
         Get (B);
         Put (A + B, Width => 0);
      end Sum;

- id: d
  name: D
  extensions: [d]
  lone_stem: main  # a module's name must be an identifier
  text: utf8
  debian_packages: [gdc]
  flags: [-O2, -frelease, -static-libphobos, -fversion=ONLINE_JUDGE]
  compile: [gdc, '{flags}', -o, .main, '{sources}']
  run: [/box/.main]
  version: [gdc, --version]
  known_good:
    name: sum.d
    source: |
      import core.stdc.stdio;
      void main() {
          int a, b;
          scanf("%d %d", &a, &b);
          printf("%d\n", a + b);
      }

- id: haskell
  name: Haskell
  extensions: [hs]
  entry_point_name: Main file
  conventions: main_file
  main_pattern: '(?m)^main\b'
  text: utf8
  debian_packages: [ghc]
  folders: [/var/lib/ghc*]
  flags: [-O2, -v0, -outputdir, /tmp/objects]
  compile: [ghc, '{flags}', -o, main.bin, './{entry_point}']
  run: [/box/main.bin]
  version: [ghc, --version]
  known_good:
    name: sum.hs
    source: |
      main = getLine >>= print . sum . map read . words

- id: nim
  name: Nim
  extensions: [nim]
  entry_point_name: Main file
  conventions: main_file
  lone_stem: main  # a module's name must be an identifier
  text: bytes
  debian_packages: [nim, gcc]
  folders: [/etc/nim*]
  flags: [-d:release, --hints:off, --parallelBuild:1, --nimcache:/tmp/objects]
  compile: [nim, c, '{flags}', -o:/box/main.bin, './{entry_point}']
  run: [/box/main.bin]
  version: [nim, --version]
  known_good:
    name: sum.nim
    source: |
      proc scanf(format: cstring) {.importc, varargs, header: "<stdio.h>".}
      var a, b: cint
      scanf("%d %d", addr a, addr b)
      echo a + b

- id: kotlin
  name: Kotlin
  extensions: [kt]
  entry_point_name: Main class
  conventions: jvm
  text: utf8
  has_runtime: true
  debian_packages: [default-jdk-headless]
  conda_package: kotlin ==2.3.20
  folders: [/etc/java*, /opt/juryroom/kotlin]
  flags: &jvm_compiler [-XX:+UseSerialGC, -XX:TieredStopAtLevel=1, -XX:-UsePerfData,
                        -XX:ActiveProcessorCount=1, '-Xmx{heap_mib}m', -Xss64m,
                        -Dfile.encoding=UTF-8]
  compile: [java, '{flags}',
            -cp, &kotlin_jar /opt/juryroom/kotlin/libexec/kotlin/lib/kotlin-compiler.jar,
            &kotlin_main org.jetbrains.kotlin.cli.jvm.K2JVMCompiler, -no-reflect, -d, ., '{sources}']
  prebuilt:
    - build: [java, -XX:ArchiveClassesAtExit=classes.jsa, '{flags}', -cp, *kotlin_jar,
              *kotlin_main, -no-reflect, -d, /tmp, '{sources}']
      flags: [-XX:SharedArchiveFile=/prebuilt/classes.jsa, -Xlog:disable]
      files:
        typical.kt: |
          data class Pair(val first: Int, var second: Long)
          fun main() {
              val pairs = readln().split(" ").map { Pair(it.toInt(), LongArray(1)[0]) }
              for (i in 0 until pairs.size) if (i > 0) println("$i ${pairs.sortedBy { it.first }}")
          }
  run: [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:ActiveProcessorCount=1, -XX:NewRatio=5,
        '-Xms{heap_mib}m', '-Xmx{heap_mib}m', '-Xss{stack_mib}m', -Xlog:disable,
        -Dfile.encoding=UTF-8, -DONLINE_JUDGE=true,
        -cp, '/box:/opt/juryroom/kotlin/libexec/kotlin/lib/kotlin-stdlib.jar', '{entry_point}']
  version:
    - sh
    - -c
    - >-
      echo "Kotlin $(basename /opt/juryroom/kotlin/conda-meta/kotlin-*.json | cut -d- -f2),
      $(java -XX:+UseSerialGC -Xmx64m --version)"
  known_good:
    name: sum.kt
    source: |
      fun main() {
          val words = java.util.StringTokenizer(System.`in`.bufferedReader().readLine())
          println(words.nextToken().toInt() + words.nextToken().toInt())
      }

# conda-forge's later builds lack the compiler's jars.
- id: scala
  name: Scala
  extensions: [scala]
  entry_point_name: Main class
  conventions: jvm
  text: utf8
  has_runtime: true
  debian_packages: [default-jdk-headless]
  conda_package: scala3 ==3.4.2
  folders: [/etc/java*, /opt/juryroom/scala]
  flags: *jvm_compiler
  # Scala 2's syntax needs a flag under which Scala 3's fails.
  compile: [sh, -c,
            'said=$("$@" 2>&1); status=$?;
             [ $status = 1 ] && "$@" -source:3.0-migration >/dev/null 2>&1 && exit;
             printf %s "$said"; exit $status',
            sh, java, '{flags}', -cp, '/opt/juryroom/scala/libexec/scala3/lib/*',
            dotty.tools.dotc.Main, -color:never, -d, ., -classpath,
            &scala_path '/box:/opt/juryroom/scala/libexec/scala3/lib/scala-library-2.13.12.jar:/opt/juryroom/scala/libexec/scala3/lib/scala3-library_3-3.4.2-bin-SNAPSHOT.jar',
            '{sources}']
  run: [java, -XX:+UseSerialGC, -XX:-UsePerfData, -XX:ActiveProcessorCount=1, -XX:NewRatio=5,
        '-Xms{heap_mib}m', '-Xmx{heap_mib}m', '-Xss{stack_mib}m', -Xlog:disable,
        -Dfile.encoding=UTF-8, -DONLINE_JUDGE=true, -cp, *scala_path, '{entry_point}']
  version:
    - sh
    - -c
    - >-
      echo "Scala $(basename /opt/juryroom/scala/conda-meta/scala3-*.json | cut -d- -f2),
      $(java -XX:+UseSerialGC -Xmx64m --version)"
  known_good:
    name: sum.scala
    source: |
      @main def sum(): Unit =
        val words = java.util.StringTokenizer(scala.io.StdIn.readLine())
        println(Integer.parseInt(words.nextToken) + Integer.parseInt(words.nextToken))
