# For each language, programs for the problem of printing the sum of two integers:
#   comment   starts a comment that runs to the end of the line
#   RTE, TLE  end so
#   memory    wants gigabytes
#   garbage   prints 42 after allocating and dropping a gigabyte
#   deep      prints 42 after a million nested calls that cannot become a loop
#   several   has several files, and prints 42
#   choice    has two programs, and prints 42 only from the entry point `good`

c:
  comment: //
  RTE: 'int main() { *(volatile int *)0 = 1; }'
  TLE: 'int main() { for (volatile int i = 0;; i = 1); }'
  memory: 'volatile char a[1 << 30]; int main() { for (int i = 0; i < 1 << 30; i += 4096) a[i] = 1; }'
  deep: &deep_c |
    #include <stdio.h>
    int down(int n) { volatile int kept[9] = {n}; return n ? down(n - 1) + kept[0] - n : 42; }
    int main() { printf("%d\n", down(1000000)); }
  several:
    a.c: "#include <stdio.h>\n#include \"z.h\"\nint main() { printf(\"%d\", answer()); }"
    z.c: 'int answer(void) { return 42; }'
    z.h: 'int answer(void);'

cpp:
  comment: //
  RTE: 'int main() { throw 1; }'
  TLE: 'int main() { for (volatile int i = 0;; i = 1); }'
  memory: "#include <vector>\nstd::vector<char> a(1 << 30, 1);\nint main() { return a[9] - 1; }"
  deep: *deep_c
  several:
    a.cpp: "#include <cstdio>\nint answer();\nint main() { printf(\"%d\", answer()); }"
    z.cc: 'int answer() { return 42; }'

java:
  comment: //
  RTE: 'class A { public static void main(String[] a) { throw new Error(); } }'
  TLE: 'class A { public static void main(String[] a) { for (;;); } }'
  memory: 'class A { public static void main(String[] a) { System.out.print(new long[1 << 28]); } }'
  garbage: 'class A { static long[] kept; public static void main(String[] a) { for (int i = 0; i < 9999; i++) kept = new long[12500]; System.out.print(42); } }'
  deep: |
    class A {
        static int down(int n) { return n == 0 ? 42 - 1000000 : down(n - 1) + 1; }
        public static void main(String[] a) { System.out.println(down(1000000)); }
    }
  several:
    A.java: 'class A { public static void main(String[] a) { System.out.print(Z.ANSWER); } }'
    Z.java: 'class Z { static int ANSWER = 42; }'
  choice:
    bad.java: 'class bad { public static void main(String[] a) {} }'
    good.java: 'class good { public static void main(String[] a) { System.out.print(42); } }'

python3: &python
  comment: '#'
  RTE: 'raise ValueError'
  TLE: 'while True: pass'
  memory: 'print(len([bytearray(b"x") * 2**20 for _ in range(4000)]))'
  garbage: "for i in range(9999): kept = [i] * 12500\nprint(42)"
  deep: |
    import sys
    sys.setrecursionlimit(1100000)
    def down(n):
        return down(n - 1) + 1 if n else 42 - 1000000
    print(down(1000000))
  several: {a.py: 'ANSWER = 42', z.py: "import a\nprint(a.ANSWER)"}
  choice: {bad.py: 'print(0)', good.py: 'print(42)'}

cpython3: *python

javascript:
  comment: //
  RTE: &throws 'throw new Error();'
  TLE: &spins 'for (;;);'
  memory: &hoards 'const all = []; for (;;) all.push(new Array(1e6).fill(0.5));'
  garbage: &litters 'for (let i = 0; i < 9999; i++) globalThis.kept = new Array(12500).fill(0.5); console.log(42);'
  deep: &deep_js 'const down = n => n ? down(n - 1) + 1 : 42 - 1e6; console.log(down(1e6));'
  several: {a.js: 'exports.answer = 42;', z.js: 'console.log(require("./a").answer);'}
  choice: {bad.js: 'console.log(0)', good.js: 'console.log(42)'}

typescript:
  comment: //
  RTE: *throws
  TLE: *spins
  memory: *hoards
  garbage: *litters
  deep: *deep_js
  several:
    a.ts: 'export enum Known { Answer = 42 }'
    z.ts: 'import { Known } from "./a"; console.log(Known.Answer satisfies number);'
  choice: {bad.ts: 'console.log(0)', good.ts: 'console.log(42)'}

rust:
  comment: //
  RTE: 'fn main() { panic!() }'
  TLE: 'fn main() { loop {} }'
  memory: 'fn main() { println!("{:p}", vec![1u8; 1 << 31].as_ptr()) }'
  deep: |
    fn down(n: u32) -> u32 {
        let kept = [n; 9];
        if n == 0 { 42 } else { down(n - 1) + unsafe { std::ptr::read_volatile(&kept)[0] } - n }
    }
    fn main() { println!("{}", down(1000000)) }
  several: {a.rs: 'pub const ANSWER: u8 = 42;', z.rs: 'mod a; fn main() { print!("{}", a::ANSWER) }'}
  choice: {bad.rs: 'fn main() {}', good.rs: 'fn main() { print!("42") }'}

go:
  comment: //
  RTE: 'package main; func main() { panic(1) }'
  TLE: 'package main; func main() { for {} }'
  memory: 'package main; func main() { a := make([]byte, 1<<31); for i := range a { a[i] = 1 } }'
  garbage: 'package main; import "fmt"; var kept []int; func main() { for i := 0; i < 9999; i++ { kept = make([]int, 12500) }; fmt.Print(42) }'
  deep: |
    package main
    import "fmt"
    func down(n int) int { if n == 0 { return 42 - 1000000 }; return down(n-1) + 1 }
    func main() { fmt.Println(down(1000000)) }
  several:
    a.go: 'package main; import "fmt"; func main() { fmt.Println(answer) }'
    z.go: 'package main; const answer = 42'

csharp:
  comment: //
  RTE: 'class A { static void Main() { throw new System.Exception(); } }'
  TLE: 'class A { static void Main() { for (;;) {} } }'
  memory: 'class A { static void Main() { var a = new long[1 << 27]; for (int i = 0; i < a.Length; i++) a[i] = 1; } }'
  garbage: 'class A { static long[] kept; static void Main() { for (int i = 0; i < 9999; i++) { kept = new long[12500]; for (int j = 0; j < 12500; j += 500) kept[j] = 1; } System.Console.Write(42); } }'
  deep: |
    class A {
        static int Down(int n) => n == 0 ? 42 - 1000000 : Down(n - 1) + 1;
        static void Main() { System.Console.WriteLine(Down(1000000)); }
    }
  several:
    a.cs: 'using System.Linq; class A { static void Main() { System.Console.Write(new[] {Z.Answer}.Max()); } }'
    z.cs: 'class Z { public static System.Numerics.BigInteger Answer = 42; }'

pascal:
  comment: //
  RTE: 'begin runerror(1) end.'
  TLE: 'begin while true do end.'
  memory: 'var a: array of int64; begin setlength(a, 300000000) end.'
  deep: |
    function down(n: longint): longint;
    begin if n = 0 then down := 42 - 1000000 else down := down(n - 1) + 1 end;
    begin writeln(down(1000000)) end.
  several:
    a.pas: "unit a;\ninterface const answer = 42; implementation end."
    z.pas: 'uses a, math, sysutils, fgl; begin writeln(inttostr(max(answer, 0))) end.'
  choice: {bad.pas: 'begin end.', good.pas: 'begin write(42) end.'}

ruby:
  comment: '#'
  RTE: 'raise "no"'
  TLE: 'loop {}'
  memory: 'puts Array.new(4000) { "x" * 2**20 }.size'
  garbage: '9999.times { |i| $kept = [i] * 12500 }; puts 42'
  deep: "def down(n) = n == 0 ? 42 - 1000000 : down(n - 1) + 1\nputs down(1000000)"
  several: {a.rb: 'ANSWER = 42', z.rb: "require 'set'\nrequire_relative 'a'\nputs ANSWER"}
  choice: {bad.rb: 'puts 0', good.rb: 'puts 42'}

php:
  comment: //
  CE: '<?php )('
  RTE: '<?php throw new Exception();'
  TLE: '<?php for (;;);'
  memory: '<?php for (;;) $all[] = str_repeat("x", 1 << 20);'
  deep: '<?php function down($n) { return $n ? down($n - 1) + 1 : 42 - 1000000; } echo down(1000000);'
  several: {a.php: '<?php const ANSWER = "42";', z.php: '<?php require "a.php"; echo bcadd(ANSWER, "0");'}
  choice: {bad.php: '<?php echo 0;', good.php: '<?php echo 42;'}

perl:
  comment: '#'
  RTE: 'die;'
  TLE: '1 while 1;'
  memory: 'push @all, "x" x (2**20 + @all) while 1;'
  deep: 'sub down { $_[0] ? down($_[0] - 1) + 1 : 42 - 1000000 } print down(1000000);'
  several: {A.pm: 'package A; our $answer = 42;', z.pl: 'use List::Util; use A; print $A::answer;'}
  choice: {bad.pl: 'print 0', good.pl: 'print 42'}

lua:
  comment: --
  RTE: 'error("no")'
  TLE: 'while true do end'
  memory: 'local all = {} for i = 1, 4000 do all[i] = ("x"):rep(2^20) end'
  garbage: 'for i = 1, 9999 do kept = ("12345678"):rep(12500) end print(42)'
  # Its stack has a million slots, whatever the limits.
  deep: 'function down(n) return n == 0 and 42 - 150000 or down(n - 1) + 1 end print(down(150000))'
  several: {a.lua: 'return 42', z.lua: 'print((require("a")))'}
  choice: {bad.lua: 'print(0)', good.lua: 'print(42)'}

ocaml:
  comment: '(* {} *)'
  RTE: 'let () = failwith "no"'
  TLE: 'let () = while true do () done'
  memory: 'let () = print_int (Array.length (Array.make 300_000_000 1))'
  garbage: 'let kept = ref [||] let () = for i = 1 to 9999 do kept := Array.make 12500 i done; print_int 42'
  deep: "let rec down n = if n = 0 then 42 - 1000000 else down (n - 1) + 1\nlet () = print_int (down 1000000)"
  several: {a.ml: 'let () = print_string (Str.quote Z.answer)', z.ml: 'let answer = "42"'}

lisp:
  comment: ;
  CE: '(print 1'
  RTE: '(error "no")'
  TLE: '(loop)'
  memory: '(print (length (loop repeat 4000 collect (make-array 131072 :initial-element 1))))'
  garbage: '(defvar *kept*) (dotimes (i 9999) (setf *kept* (make-array 12500 :initial-element 1))) (print 42)'
  deep: '(defun down (n) (if (= n 0) (- 42 1000000) (1+ (down (1- n))))) (print (down 1000000))'
  several: {a.lisp: '(defvar *answer* 42)', z.lisp: '(load "a.lisp") (print *answer*)'}
  choice: {bad.lisp: '(print 0)', good.lisp: '(print 42)'}

prolog:
  comment: '%'
  RTE: 'main :- throw(no).'
  TLE: 'main :- repeat, fail.'
  memory: 'main :- numlist(1, 300000000, All), length(All, Size), writeln(Size).'
  deep: |
    down(0, -999958) :- !.
    down(N, Sum) :- M is N - 1, down(M, Rest), Sum is Rest + 1.
    main :- down(1000000, Sum), writeln(Sum).
  several:
    a.pl: ":- use_module(library(clpfd)).\nmain :- answer(It), Same #= It, writeln(Same)."
    z.pl: 'answer(42).'

fortran:
  comment: '!'
  RTE: "error stop 1\nend"
  TLE: "do\nend do\nend"
  memory: "integer, allocatable, volatile :: a(:)\nallocate(a(500000000))\na = 1\nend"
  deep: |
    print '(I0)', down(1000000)
    contains
    recursive integer function down(n) result(total)
      integer, volatile :: kept(9)
      kept = n
      total = 42
      if (n > 0) total = down(n - 1)
      total = total + kept(1) - n
    end function
    end
  several:
    a.f90: "use m\nprint '(I0)', answer\nend"
    m.f90: "module m\nuse z\nend module"
    z.f90: "module z\ninteger :: answer = 42\nend module"

ada:
  comment: --
  RTE: 'procedure Sum is begin raise Program_Error; end;'
  TLE: 'procedure Sum is begin loop null; end loop; end;'
  memory: |
    procedure Sum is
       type Text is access String;
       Kept : Text with Volatile;
    begin loop Kept := new String'(1 .. 2**20 => 'x'); end loop; end;
  deep: |
    with Ada.Text_IO;
    procedure Sum is
       function Down (N : Integer) return Integer is
          Kept : Integer := N with Volatile;
          Rest : Integer := (if N = 0 then 42 else Down (N - 1));
       begin return Rest + Kept - N; end;
    begin Ada.Text_IO.Put (Down (1_000_000)'Image); end;
  several:
    a.ads: 'package A is Answer : String := "42"; end;'
    z.adb: "with A, Ada.Text_IO;\nprocedure Z is begin Ada.Text_IO.Put (A.Answer); end;"
  choice:
    bad.adb: 'procedure Bad is begin null; end;'
    good.adb: "with Ada.Text_IO;\nprocedure Good is begin Ada.Text_IO.Put (\"42\"); end;"

d:
  comment: //
  RTE: 'void main() { throw new Exception("no"); }'
  TLE: 'void main() { for (;;) {} }'
  memory: 'long[] a; void main() { a = new long[1 << 28]; a[] = 1; }'
  garbage: 'import std.stdio; long[] kept; void main() { foreach (i; 0 .. 9999) kept = new long[12500]; write(42); }'
  deep: |
    import core.volatile, std.stdio;
    uint down(uint n) { uint kept = n; return n ? down(n - 1) + volatileLoad(&kept) - n : 42; }
    void main() { writeln(down(1000000)); }
  several: {a.d: 'import std.stdio, z; void main() { write(answer); }', z.d: 'int answer = 42;'}

haskell:
  comment: --
  RTE: 'main = error "no"'
  TLE: 'main = print (length (filter (< 0) [1 :: Integer ..]))'
  memory: "import Data.Array.IO\nmain = (newArray (0, 2 ^ 28) 1 :: IO (IOUArray Int Int)) >>= (`readArray` 9) >>= print"
  deep: "down :: Int -> Int\ndown 0 = 42 - 1000000\ndown n = down (n - 1) + 1\nmain = print (down 1000000)"
  several:
    A.hs: "module A where\nimport Data.Map\nanswer = singleton 0 42 ! 0"
    z.hs: "import A\nmain = print answer"
  choice: {bad.hs: 'main = print 0', good.hs: 'main = print 42'}

nim:
  comment: '#'
  RTE: 'raise newException(ValueError, "no")'
  TLE: "import volatile\nvar i = 0\nproc spin() =\n  while true: volatileStore(addr i, 1)\nspin()"
  memory: "var a = newSeq[int](300_000_000)\nfor it in a.mitems: it = 1"
  deep: "proc down(n: int): int = (if n == 0: 42 - 1000000 else: down(n - 1) + 1)\necho down(1000000)"
  several: {a.nim: 'const answer* = 42', z.nim: "import a\necho answer"}
  choice: {bad.nim: 'echo 0', good.nim: 'echo 42'}

kotlin:
  comment: //
  RTE: 'fun main() { error("no") }'
  TLE: 'fun main() { while (true) {} }'
  memory: 'fun main() = print(LongArray(1 shl 28).size)'
  deep: "fun down(n: Int): Int = if (n == 0) 42 - 1000000 else down(n - 1) + 1\nfun main() = print(down(1000000))"
  several:
    a-1.kt: 'fun main() = print(Answers.entries.maxOf { it.value })'
    z.kt: 'enum class Answers(val value: Int) { ONLY(42) }'
  choice:
    bad.kt: 'fun main() {}'
    good.kt: 'object good { @JvmStatic fun main(args: Array<String>) = print(42) }'

scala:
  comment: //
  RTE: '@main def run(): Unit = sys.error("no")'
  TLE: '@main def run(): Unit = while true do ()'
  memory: '@main def run(): Unit = print(new Array[Long](1 << 28).length)'
  deep: "def down(n: Int): Int = if n == 0 then 42 - 1000000 else down(n - 1) + 1\n@main def run() = print(down(1000000))"
  several: {a.scala: 'object A extends App { print(Z.answer) }', z.scala: 'object Z { val answer = 42 }'}
  choice:
    bad.scala: '@main def bad() = ()'
    good.scala: 'object good { def main(args: Array[String]) = print(42) }'
