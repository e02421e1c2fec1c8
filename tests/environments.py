"""Makes an environment that has only some declared packages, so that a missing one shows."""

import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement


def environment_with(home, requirements):
    """Link these installed packages, all that they need, and pip. Give the folder of scripts."""
    venv.create(home, symlinks=True)
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    waiting, seen = [(Requirement(text), "") for text in ("pip", *requirements)], set()
    for needed, extra in waiting:
        if needed.marker and not needed.marker.evaluate({"extra": extra}):
            continue
        found = metadata.distribution(needed.name)
        for own in {"", *needed.extras}:
            if (found.name, own) not in seen:
                seen.add((found.name, own))
                waiting += [(Requirement(text), own) for text in found.requires or ()]
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (link := Path(paths["purelib"], top)).exists():
                link.symlink_to(found.locate_file(top))
    return Path(paths["scripts"])
