import pytest

from judgehost.contract.languages import all_languages
from judgehost.programs.conventions import EntryPointError, MainFileConventions, PythonConventions
from judgehost.programs.java import public_type

PYTHON = PythonConventions(all_languages()["python3"])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("public final class A {}", "A"),
        ("// public class B\n/* public class C */ public /**/ class A {}", "A"),
        ("class B { public class C {} String s = \"}\"; char c = '}'; } public enum A {}", "A"),
        ('public @SuppressWarnings({"x"}) class A {}', "A"),
        ("public record A(int b) {}", "A"),
        ("class A { public static class B {} }", None),
    ],
)
def test_public_type(source, name):
    assert public_type(source) == name


def test_python_keeps_a_declared_encoding():
    sources = {"a.py": b"#!/usr/bin/python3\n# coding: cp1251\nprint('\xe9')\n"}
    assert PYTHON.adapt(sources) == sources


def test_python_main_file_is_never_guessed(tmp_path):
    sources = {"a.py": b"print(1)", "b.py": b"print(2)"}
    assert PYTHON.entry_point(sources, tmp_path, "b.py") == "b.py"
    for entry_point in (None, "c.py"):
        with pytest.raises(EntryPointError):
            PYTHON.entry_point(sources, tmp_path, entry_point)


@pytest.mark.parametrize(
    ("language", "sources", "main"),
    [
        ("ruby", {"a.rb": b"require_relative 'lib'", "lib.rb": b""}, "a.rb"),
        ("javascript", {"a.js": b"", "main.js": b""}, "main.js"),
        ("rust", {"a.rs": b"mod main; fn main() {}", "main.rs": b""}, "a.rs"),
        ("pascal", {"a.pas": b"{ it }\nUNIT a;", "b.pas": b"begin end."}, "b.pas"),
    ],
)
def test_main_file(language, sources, main):
    assert MainFileConventions(all_languages()[language]).main_file(sources, None) == main


def test_a_language_of_byte_strings_keeps_its_bytes():
    adapted = MainFileConventions(all_languages()["lua"]).adapt({"a": b"\xef\xbb\xbf'\xe9'\r\n"})
    assert adapted == {"a": b"'\xe9'\n"}
