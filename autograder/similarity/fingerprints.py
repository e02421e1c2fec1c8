"""Reduces code or prose to tokens, and hashes each run of them into a fingerprint.

Code loses its names, strings, comments and layout: `t = np.sum(x)` is `name = name .sum ( name )`.
Prose loses its punctuation and letter case, and a formula is one token.
"""

import builtins
import keyword
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

MAX_CHARACTERS = 50_000  # of one author's text for one topic

_KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}
# Python's own tokeniser stops at a syntax error or a notebook's magic, and this does not.
_CODE = re.compile(
    r"""(?P<skipped> \#.* | \\\n | [rR]?(?P<quotes>\"{3}|'{3})[\s\S]*?(?:(?P=quotes)|\Z)
          | (?:from\ [\w.]+\ )?import\ .* | def\ [\s\S]{1,600}?\)\s*(?:->[^:\n]{1,200})?: )
      | (?P<string> [rRfFbB]{0,2}(?P<quote>["'])(?:\\.|(?!(?P=quote)).)*+(?P=quote)? )
      | (?P<name> (?:self\.)?[^\W\d]\w* )
      | \.?\w+ | \S""",
    re.VERBOSE,
)
_PROSE = re.compile(
    r"(?P<skipped>data:image/\S+)|\$\$[^$]{1,999}\$\$|\$[^$\n]{1,999}\$"
    r"|\\\([^\n]{1,300}?\\\)|\\\[[\s\S]{1,300}?\\\]|(?<![\\\w])[^\W\d_]{2,}"
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Fingerprinter:
    """Takes the fingerprints of one topic's pieces, without what was `handed_out`."""

    def __init__(self, is_prose: bool, handed_out: Sequence[str]) -> None:
        self.run = 3 if is_prose else 12  # tokens in a fingerprint
        self._is_prose = is_prose
        self._given_runs = {one for text in handed_out for one in self._hashes(self._all(text))}
        self._given_lines = {line.strip() for text in handed_out for line in text.split("\n")}

    def of(self, piece: str) -> list[int]:
        return self._hashes(self._own(piece))

    def stretches(self, piece: str, shared: Container[int]) -> Iterator[tuple[str, bool]]:
        """Cut a piece into stretches, and say of each whether it has these fingerprints."""
        tokens, done, spans = self._own(piece), 0, list[list[int]]()
        for at in sorted(self._covered(tokens, shared)):
            _, start, end = tokens[at]
            if spans and not re.search(r"[\w\n]", piece[spans[-1][1] : start]):
                spans[-1][1] = end
            else:
                spans.append([start, end])
        for start, end in spans:
            yield from ((piece[done:start], False), (piece[start:end], True))
            done = end
        yield piece[done:], False

    def _all(self, text: str) -> list[Token]:
        tokens = []
        for match in (_PROSE if self._is_prose else _CODE).finditer(text):
            kind, word = match.lastgroup, match[0]
            if self._is_prose:
                word = "".join(word.casefold().split())
            elif kind and word not in _KEPT_NAMES:
                word = kind
            if kind != "skipped":
                tokens.append(Token(word, *match.span()))
        return tokens

    def _own(self, text: str) -> list[Token]:
        """Leave out the handout's lines, and its runs, which survive renaming and reformatting."""
        tokens, given = self._all(text), set[int]()
        for line in re.finditer(".+", text):
            if line[0].strip() in self._given_lines:
                given.update(range(*line.span()))
        quoted = self._covered(tokens, self._given_runs)
        return [t for at, t in enumerate(tokens) if at not in quoted and t.start not in given]

    def _covered(self, tokens: list[Token], fingerprints: Container[int]) -> set[int]:
        starts = (at for at, one in enumerate(self._hashes(tokens)) if one in fingerprints)
        return {at for start in starts for at in range(start, start + self.run)}

    def _hashes(self, tokens: list[Token]) -> list[int]:
        words = tuple(token.text for token in tokens)
        return [hash(words[at : at + self.run]) for at in range(len(words) - self.run + 1)]


def within_limit(pieces: Iterable[str]) -> Iterator[str]:
    """Cut one author's pieces off where they pass the limit."""
    left = MAX_CHARACTERS
    for piece in pieces:
        yield piece[:left]
        left = max(0, left - len(piece))
