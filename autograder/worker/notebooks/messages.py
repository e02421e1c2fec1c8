"""What a judge and a notebook's shell tell each other, as JSON. Nothing in a reply is trusted."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MAX_TEXT = 50_000  # characters that are kept of one cell's output
MAX_PICTURE_BYTES = 8_000_000  # of one cell's pictures, encoded
MAX_OUTPUTS = 200
MAX_FRAMES = 30
MAX_REPLY_BYTES = 12_000_000

Short = Annotated[str, Field(max_length=1000)]


class Begin(BaseModel):
    folder: str
    seed: int
    own_modules: list[str]  # the student's .py files in that folder


class RunCell(BaseModel):
    number: int  # by which a traceback names the cell
    text: str
    own: bool = True  # the student could edit it
    is_test: bool = False
    definitions_only: bool = False  # leave out whatever calls anything or loops


class Output(BaseModel):
    kind: Literal["stdout", "stderr", "result", "display", "error"]
    text: str = Field(default="", max_length=2 * MAX_TEXT)
    picture: str = ""  # a PNG or JPEG file, in base64


class Raised(BaseModel):
    type_name: Short
    text: Short
    frames: list[tuple[int, int]] = Field(max_length=MAX_FRAMES)  # cell and line, outermost first
    cause: Short


class Ran(BaseModel):
    """What one cell did."""

    finished: bool  # it reached its end with no error
    outputs: list[Output] = Field(default=[], max_length=MAX_OUTPUTS + 1)
    raised: Raised | None = None
    value: Short | None = None  # of its last expression, as text
    complained: bool = False  # the course's code wrote to stderr, and not as a warning
    used_shell: bool = False  # it has a `!command`, which was not run
    replaced: list[Short] = Field(default=[], max_length=20)  # assertion functions
