// Splits source code into lines of coloured pieces. It knows comments, strings and keywords.

const C_WORDS = `break case char const continue default do double else enum extern float for goto if
  inline int long return short signed sizeof static struct switch typedef union unsigned void
  volatile while bool true false`;
const CLASS_WORDS = "class new this try catch throw public private protected";
const SCRIPT_WORDS = `${CLASS_WORDS} async await break case const continue default delete do else
  export extends false finally for function if import in instanceof interface let null of return
  static super switch true type typeof undefined var while yield`;
const BLOCK_WORDS = "and begin case do else end false for function if in not or then true while";

const BRACES = { line: "//", block: ["/*", "*/"] };
const PYTHON = {
  line: "#",
  long: ['"""', "'''"],
  words: `False None True and as assert async await break class continue def del elif else except
    finally for from global if import in is lambda nonlocal not or pass raise return try while
    with yield`,
};

// `primes`: a lone apostrophe is part of the language, and opens no string.
const SYNTAXES = {
  c: { ...BRACES, directives: true, words: C_WORDS },
  cpp: {
    ...BRACES,
    directives: true,
    primes: true,
    words: `${C_WORDS} ${CLASS_WORDS} and auto concept constexpr decltype delete explicit friend
      mutable namespace noexcept not nullptr operator or override requires static_assert
      static_cast template typename using virtual`,
  },
  java: {
    ...BRACES,
    long: ['"""'],
    words: `${C_WORDS} ${CLASS_WORDS} abstract boolean byte extends final finally implements import
      instanceof interface null package record super throws var`,
  },
  csharp: {
    ...BRACES,
    words: `${C_WORDS} ${CLASS_WORDS} foreach in is namespace null out override readonly ref string
      using var`,
  },
  d: { ...BRACES, words: `${C_WORDS} ${CLASS_WORDS} alias auto foreach immutable import null ref` },
  python3: PYTHON,
  cpython3: PYTHON,
  javascript: { ...BRACES, long: ["`"], words: SCRIPT_WORDS },
  typescript: { ...BRACES, long: ["`"], words: SCRIPT_WORDS },
  php: { ...BRACES, words: `${SCRIPT_WORDS} as echo elseif foreach` },
  kotlin: {
    ...BRACES,
    long: ['"""'],
    words: `${CLASS_WORDS} as break continue data do else false for fun if import in is null object
      override return true val var when while`,
  },
  scala: {
    ...BRACES,
    long: ['"""'],
    words: `${CLASS_WORDS} case def do else extends false for if import match object return then
      trait true val var while yield`,
  },
  rust: {
    ...BRACES,
    primes: true,
    words: `as break const continue dyn else enum false fn for if impl in let loop match mod move
      mut pub ref return self Self static struct trait true type unsafe use where while`,
  },
  go: {
    ...BRACES,
    long: ["`"],
    words: `break case chan const continue default defer else false for func go if import interface
      map nil package range return struct switch true type var`,
  },
  ruby: { line: "#", words: `${BLOCK_WORDS} class def elsif next nil return unless until when` },
  perl: { line: "#", words: "else elsif for foreach if last my next return sub unless use while" },
  nim: { ...PYTHON, primes: true, words: `${PYTHON.words} case const func let of proc type var` },
  lua: {
    line: "--",
    block: ["--[[", "]]"],
    words: `${BLOCK_WORDS} break elseif local nil repeat return until`,
  },
  pascal: {
    line: "//",
    block: ["{", "}"],
    words: `${BLOCK_WORDS} array const div downto mod of procedure program repeat to type until var`,
  },
  ada: { line: "--", primes: true, words: `${BLOCK_WORDS} is loop procedure return type use with` },
  fortran: { line: "!", words: `${BLOCK_WORDS} call implicit integer program real subroutine` },
  haskell: {
    line: "--",
    block: ["{-", "-}"],
    primes: true,
    words: "case class data deriving do else if import in instance let module of then type where",
  },
  ocaml: {
    block: ["(*", "*)"],
    primes: true,
    words: `${BLOCK_WORDS} done fun let match module of open rec to type with`,
  },
  lisp: {
    line: ";",
    primes: true,
    words: "cond defmacro defun defvar if lambda let loop setf when",
  },
  prolog: { line: "%", block: ["/*", "*/"], words: "is mod" },
};

const literal = (text) => text.replace(/[^\w\s]/g, "\\$&");
const between = (open, close) => `${literal(open)}[^]*?(?:${literal(close)}|$(?![^]))`;
const quoted = (quote) => String.raw`${quote}(?:\\.|[^${quote}\\\n])*${quote}?`;

export function syntaxOf(language) {
  const { line, block, long = [], primes, directives, words = "" } = SYNTAXES[language] ?? {};
  const kinds = {
    comment: [block && between(...block), line && `${literal(line)}.*`],
    directive: [directives && String.raw`^[ \t]*#[ \t]*\w+(?:[ \t]*<[\w./+]*>)?`],
    string: [
      ...long.map((quote) => between(quote, quote)),
      quoted('"'),
      primes ? String.raw`'(?:\\.\w*|[^'\\\n])'` : quoted("'"),
    ],
    number: [String.raw`\d[\w.]*(?:'\d+)*`],
    word: [String.raw`[A-Za-z_]\w*`],
    bracket: [String.raw`[()[\]{}]`],
  };
  const groups = Object.entries(kinds).map(
    ([kind, patterns]) => `(${patterns.filter(Boolean).join("|") || "(?!)"})`,
  );
  return {
    lineComment: line,
    pairsApostrophes: !primes,
    kinds: Object.keys(kinds),
    pattern: new RegExp(groups.join("|"), "gm"),
    keywords: new Set(words.split(/\s+/)),
  };
}

// Each line is a list of pieces. `partners` leads from a bracket's offset to that of its match.
export function scan(source, { pattern, kinds, keywords }) {
  const lines = [[]];
  const partners = new Map();
  const open = [];
  let at = 0;

  function add(text, kind) {
    text.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push({ text: part, kind, at });
    });
    at += text.length;
  }

  for (const match of source.matchAll(pattern)) {
    const [text] = match;
    let kind = kinds[match.indexOf(text, 1) - 1];
    if (kind === "word") {
      const isCalled = source[match.index + text.length] === "(";
      kind = keywords.has(text) ? "keyword" : isCalled ? "call" : null;
    }
    if (!kind) continue;
    add(source.slice(at, match.index));
    if (kind === "bracket" && "([{".includes(text)) open.push(at);
    else if (kind === "bracket" && "()[]{}".includes(source[open.at(-1)] + text)) {
      partners.set(at, open.at(-1)).set(open.pop(), at);
    }
    add(text, kind);
  }
  add(source.slice(at));
  return { lines, partners };
}
