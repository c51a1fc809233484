"""The tree of folders and tests under an ICPC package's data/."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from judgehost.contract import values
from judgehost.contract.checks import InputCase, OutputCase
from judgehost.contract.faults import Fields
from judgehost.contract.problem import Blob, TestCase
from judgehost.contract.readers.icpc_kind import Kind
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.readers.shared import data_blob
from judgehost.contract.validator_flags import parse_validator_flags

JUDGED_FOLDERS = ("sample", "secret")
_INVALID_INPUTS = ("invalid_input", "invalid_inputs", "bad")
_OUTPUT_IS_VALID = {
    **dict.fromkeys(("valid_output", "valid_outputs"), True),
    **dict.fromkeys(("invalid_output", "invalid_outputs"), False),
}
_UNUSED = ("invalid_answer", "invalid_answers", "testing_tool_test", "fuzz")  # BAPCtools' own
_CONFIG_NAMES = ("test_group.yaml", "testdata.yaml")
_EXTENSIONS = (
    *(".in.statement", ".ans.statement", ".in.download", ".ans.download"),
    *(".in", ".ans", ".out", ".interaction", ".yaml"),
)
_HARMLESS_KEYS = (
    *("full_feedback", "hint", "description", "desc", "answer_validator_args"),
    *("input_visualizer_args", "output_visualizer_args", "visualizer_args"),
)


@dataclass(frozen=True)
class _Arguments:
    """What a test inherits from the folders above it."""

    submission: tuple[str, ...] = ()
    output_validator: tuple[str, ...] = ()
    input_validators: dict[str | None, tuple[str, ...]] = field(default_factory=dict)  # None: all


@dataclass(frozen=True)
class Folder:
    name: str  # under data/, whose own is ""
    config: Fields
    has_config: bool
    members: "list[TestCase | Folder]"  # in the format's order

    def folders(self) -> "list[Folder]":
        return [member for member in self.members if isinstance(member, Folder)]

    def tests(self) -> Iterator[TestCase]:
        for member in self.members:
            yield from member.tests() if isinstance(member, Folder) else [member]


class TestData:
    def __init__(self, source: Source, kind: Kind) -> None:
        self._source, self._files, self._kind = source, source.files, kind
        self._flags = source.config.get("validator_flags", values.words) or ()
        self._check_flags(self._flags, source.config, "validator_flags")
        self.inputs: list[InputCase] = []
        self.outputs: list[OutputCase] = []
        self.parts: dict[str, dict[str, str]] = {}  # each test's files, by extension
        self._configs: list[Fields] = []
        self.root = self._folder("", "data", _Arguments())

    def refuse_unread_keys(self) -> None:
        """Call it once the groups' scores are read."""
        for config in self._configs:
            if config.get("static_validation_score", values.text, "static_validator_args"):
                config.fault("static_validation_score", "static validators are not supported")
            config.refuse_unread(_HARMLESS_KEYS)

    def _folder(self, name: str, path: str, inherited: _Arguments) -> Folder:
        found = [f"{path}/{it}" for it in _CONFIG_NAMES if f"{path}/{it}" in self._files]
        for second in found[1:]:
            self._files.faults.add(second, f"cannot stand beside {_CONFIG_NAMES[0]}")
        config = self._source.fields(found[0] if found else f"{path}/{_CONFIG_NAMES[0]}")
        arguments = self._arguments(config, inherited)
        prefix = f"{name}/" if name else ""
        members: list[tuple[str, TestCase | Folder]] = []
        for stem, parts in self._parts_in(path).items():
            self.parts[prefix + stem] = parts
            if test := self._test(prefix + stem, f"{path}/{stem}", parts, arguments):
                members.append((stem, test))
        for child in self._files.children_of(path):
            own, child_path = child if name else child.lower(), f"{path}/{child}"
            if child_path in self._files or child.endswith(".files") or prefix + own in _UNUSED:
                continue
            folder = self._folder(prefix + own, child_path, arguments)
            if not name and own in dict(members):
                self._files.faults.add(child_path, f"differs from {own} only in letter case")
            if folder.members:
                members.append((own, folder))
        if members:
            self._configs.append(config)
        elif name.startswith("secret/") and found:
            self._files.faults.add(path, "is a group without tests")
        members.sort(key=lambda member: member[0])
        return Folder(name, config, bool(found), [member for _, member in members])

    def _parts_in(self, path: str) -> dict[str, dict[str, str]]:
        stems: dict[str, dict[str, str]] = defaultdict(dict)
        for child in self._files.children_of(path):
            file = f"{path}/{child}"
            extension = next((it for it in _EXTENSIONS if child.lower().endswith(it)), None)
            if extension and file in self._files and child not in _CONFIG_NAMES:
                first = stems[child[: -len(extension)]].setdefault(extension, file)
                if first != file:
                    self._files.faults.add(file, f"differs from {first} only in letter case")
        return stems

    def _test(
        self, name: str, path: str, parts: dict[str, str], arguments: _Arguments
    ) -> TestCase | None:
        """Returns the test if submissions run on it, and notes what verification does with it."""
        files, top = self._files, name.partition("/")[0]
        if ".in" not in parts:
            if ".ans" in parts and not parts.keys() & {".in.statement", ".interaction"}:
                files.faults.add(parts[".ans"], "has no .in file")
            return None
        if ".yaml" in parts:
            config = files.fields(parts[".yaml"])
            arguments = self._arguments(config, arguments)
            config.refuse_unread(_HARMLESS_KEYS)
        is_judged = top in JUDGED_FOLDERS and "/" in name
        if not (is_judged or top in _INVALID_INPUTS or top in _OUTPUT_IS_VALID):
            files.faults.add(parts[".in"], "belongs in data/sample/ or data/secret/")
        test = TestCase(
            name=name,
            input=data_blob(files, parts[".in"]) if is_judged else files.file(parts[".in"]).blob,
            answer=self._answer(parts, is_needed=top not in _INVALID_INPUTS),
            validator_args=self._flags + arguments.output_validator,
            args=arguments.submission,
            files=files.files_in(f"{path}.files"),
            output_name=f"{name.replace('/', '-')}.out" if "submit-answer" in self._kind else None,
        )
        self._add_input(test, arguments, is_valid=top not in _INVALID_INPUTS)
        is_checked = top in _OUTPUT_IS_VALID or (top == "sample" and not self._is_dialogue())
        if ".out" in parts and is_checked:
            output = files.file(parts[".out"]).blob
            self.outputs.append(OutputCase(test, output, _OUTPUT_IS_VALID.get(top, True)))
        return test if is_judged else None

    def _is_dialogue(self) -> bool:
        return "interactive" in self._kind or "multi-pass" in self._kind

    def _answer(self, parts: dict[str, str], is_needed: bool) -> Blob:
        if ".ans" in parts:
            return data_blob(self._files, parts[".ans"])
        if is_needed and not self._is_dialogue():
            self._files.faults.add(parts[".in"], "has no .ans file")
        return self._files.paths.add(b"")

    def _add_input(self, test: TestCase, arguments: _Arguments, is_valid: bool) -> None:
        own = arguments.input_validators
        case = InputCase(
            name=test.name,
            input=test.input,
            args=own.get(None, ()) + test.args,
            args_by_validator={name: args + test.args for name, args in own.items() if name},
            files=test.files,
            is_valid=is_valid,
        )
        self.inputs.append(case)

    def _arguments(self, config: Fields, inherited: _Arguments) -> _Arguments:
        output_key = "output_validator_" + ("flags" if self._source.is_legacy else "args")
        keys = ("output_validator_args", "output_validator_flags")
        given: dict[str, Any] = {
            "submission": config.get("args", values.words),
            "output_validator": config.get(output_key, self._output_args, *keys),
            "input_validators": config.get(
                "input_validator_args", self._input_args, "input_validator_flags"
            ),
        }
        if given["output_validator"]:
            self._check_flags(self._flags + given["output_validator"], config, output_key)
        # An empty string takes back what a folder above has set.
        if any(map(config.is_blank, keys)):
            given["output_validator"] = ()
        return replace(inherited, **{key: it for key, it in given.items() if it is not None})

    def _output_args(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, dict):
            return values.words(value)
        names = [validator.name for validator in self._kind.validators]
        if len(names) != 1 or value.get("name") not in (names[0], names[0].rpartition(".")[0]):
            raise ValueError("choosing among validators by name is not supported")
        return values.words(value.get("flags") or "")

    def _input_args(self, value: Any) -> dict[str | None, tuple[str, ...]]:
        if not isinstance(value, dict):
            return {None: values.words(value)}
        if value.keys() == {"name", "flags"}:
            value = {values.text(value["name"]): value["flags"]}
        by_name = {name: values.words(args or "") for name, args in value.items()}
        # A validator that is one file may be named without its extension.
        return {
            name: args
            for name in (path.partition("/")[2] for path in self._source.input_validator_paths)
            if (args := by_name.get(name) or by_name.get(name.rpartition(".")[0]))
        }

    def _check_flags(self, flags: tuple[str, ...], fields: Fields, key: str) -> None:
        try:
            if not (self._kind.validators or "custom" in self._kind):
                parse_validator_flags(flags)
        except ValueError as error:
            fields.fault(key, str(error))
