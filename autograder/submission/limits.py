"""How much one submission may hold. docs/submissions.md states these."""

MB = 1_000_000

FILE_BYTES = 64 * MB  # a notebook with its saved output, or a zip inside a zip
TOTAL_BYTES = 128 * MB  # all that is read, after unpacking
FILES = 1_000  # .py files, notebooks and zips
ENTRIES = 200_000  # names looked at, data files included
FOLDER_DEPTH = 20
ZIP_DEPTH = 2
ZIP_INDEX_BYTES = 16 * MB

JSON_VALUES = 8_000_000
CELLS = 5_000  # in one notebook
TOTAL_CELLS = 20_000  # no notebook is opened after so many
CELL_CHARACTERS = 500_000  # one cell, or one .py file
CODE_CHARACTERS = 1_000_000  # all code that is parsed
SYNTAX_ERRORS = 200  # in one cell or file
STEPS = 1_000_000  # names followed for the first readings of one exercise
LATER_STEPS = 100_000  # and for the later readings of each answer, or each variable
WRITTEN_CHARACTERS = 20_000
PICTURES = 6  # in one written answer
PICTURE_BYTES = 4 * MB


class TooTangled(Exception):
    """Finding what the answers need takes more than STEPS."""


class Meter:
    """Counts work, not time, so that the same submission is refused on every machine or on none."""

    def __init__(self) -> None:
        self.left = STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooTangled
