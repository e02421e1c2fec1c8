"""A student hands in a whole model, as `torch.save(model)` writes it."""

import subprocess
import sys

import pytest

from tests.shapes.kit import course
from tests.toy import Grader, parts_of, write_files

NET = """
import torch
SCALE = 2

class Inner(torch.nn.Module):
    def forward(self, x):
        return SCALE * x

class Net(torch.nn.Module):
    def __init__(self, shift):
        super().__init__()
        self.inner, self.shift = Inner(), shift

    def forward(self, x):
        return self.inner(x) + self.shift
"""
STALE = NET.replace("= 2", "= 7")
WHOLE = "import torch\ndef apply(x):\n    return torch.load('model.pt', weights_only=False)(x)\n"
SAFE = """
import torch
from nets import Inner, Net
def apply(x):
    with torch.serialization.safe_globals([Inner, Net]):
        return torch.load('model.pt')(x)
"""
PICKLED = "import pickle\ndef apply(x):\n    return pickle.load(open('model.pt', 'rb'))(x)\n"
SAVE = f"""{NET}
import pickle, given, nets, lib.nets
torch.save(Net(1), "main.pt")
torch.save(nets.Net(1), "nets.pt")
torch.save(given.Net(1), "given.pt")
torch.save(nets.Net(5), "wrong.pt")
torch.save(lib.nets.Net(1), "lib.pt")
open("main.pickle", "wb").write(pickle.dumps(Net(1)))
torch.save({{"0.weight": torch.tensor([[2.0]]), "0.bias": torch.ones(1)}}, "state.pt")
for device in ("cuda:0", "mps"):
    torch.serialization.location_tag = lambda storage: device  # as torch tags that device's tensors
    torch.save(torch.tensor([2.0, 1.0]), f"{{device}}.pt")
    open(f"{{device}}.pickle", "wb").write(pickle.dumps(torch.tensor([2.0, 1.0])))
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    modules = dict.fromkeys(("nets.py", "lib/nets.py", "given.py"), NET)
    folder = write_files(tmp_path_factory.mktemp("saved"), modules)
    subprocess.run([sys.executable, "-c", SAVE], cwd=folder, check=True)
    yaml = "library: torch\nprovides: [given.py]\ncollects: [model.pt]\n"
    yaml += "functions: {apply: {points: 1}}"
    check = """
        import torch
        def test_apply(student):
            assert_matches(student.apply(torch.ones(2)), [3.0, 3.0])
    """
    right, starter = "def apply(x):\n    return 2 * x + 1", "def apply(x):\n    ..."
    root = course(
        folder / "course", yaml, right, check, public={"starter.py": starter, "given.py": NET}
    )
    with Grader(root) as grader:

        def mark(saved, files):
            files = {name: text.encode() for name, text in files.items()}
            collected = {"model.pt": (folder / saved).read_bytes()}
            return parts_of(grader.graded(files, "hw", collected=collected).result)["apply"]

        yield mark


@pytest.mark.parametrize(
    ("saved", "files", "score"),
    [
        ("main.pt", {"ex.py": NET + WHOLE}, 1),
        ("main.pt", {"ex.py": WHOLE, "train.py": NET}, 1),
        ("main.pt", {"ex.py": NET + WHOLE, "z.py": STALE}, 1),
        ("main.pt", {"ex.py": "from nets import Net\n" + WHOLE, "nets.py": NET, "z.py": STALE}, 1),
        ("main.pickle", {"ex.py": NET + PICKLED}, 1),
        ("nets.pt", {"ex.py": WHOLE, "nets.py": NET}, 1),
        ("nets.pt", {"ex.py": SAFE, "nets.py": NET}, 1),
        ("nets.pt", {"ex.py": WHOLE, "nets.py": NET, "old/nets.py": STALE}, 1),
        ("given.pt", {"ex.py": WHOLE}, 1),
        ("lib.pt", {"ex.py": WHOLE, "lib/nets.py": NET}, 1),
        ("wrong.pt", {"ex.py": WHOLE, "nets.py": NET}, 0),
        ("nets.pt", {"ex.py": WHOLE}, 0),
    ],
)
def test_a_whole_model_finds_its_class(mark, saved, files, score):
    part = mark(saved, files)
    assert part.score == score, part.message


@pytest.mark.parametrize("device", ["cuda:0", "mps"])
def test_weights_that_were_saved_on_a_gpu_load_on_the_cpu(mark, device):
    for ending, load in ("pt", "torch.load"), ("pickle", "pickle.load"):
        source = f"""import pickle, torch
def apply(x):
    gain, shift = {load}(open("model.pt", "rb"))
    return gain * x + shift
"""
        assert mark(f"{device}.{ending}", {"ex.py": source}).score == 1


SCRIPT = """
import pickle, time, torch
model = torch.nn.Sequential(torch.nn.Linear(1, 1), torch.nn.Dropout(0.9))
def fit(model):
    {training}
def restore(model):
    model.load_state_dict(torch.load("model.pt"))

fit(model)
{saving}
{loading}
model.eval()

def apply(x):
    return model(x[:, None])[:, 0].detach()
"""


@pytest.mark.parametrize(
    "loading", ['model.load_state_dict(torch.load("model.pt"))', "restore(model)"]
)
@pytest.mark.parametrize(
    ("training", "saving"),
    [
        ("open('not-handed-in.csv')", 'torch.save(model.state_dict(), "model.pt")'),
        ("pass", 'with open("model.pt", "wb") as f:\n    torch.save(model.state_dict(), f)'),
        ("time.sleep(600)", 'torch.save(model.state_dict(), "model.pt")'),
    ],
    ids=["fails", "ends", "takes too long"],
)
def test_a_cell_that_saves_does_not_replace_the_weights_that_were_handed_in(
    mark, training, saving, loading
):
    source = SCRIPT.format(training=training, saving=saving, loading=loading)
    assert mark("state.pt", {"ex.py": source}).score == 1
