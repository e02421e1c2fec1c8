"""What `run_autograder` starts, with the platform's root and perhaps `--self-test`."""

import sys
from pathlib import Path

from autograder.platforms.gradescope.layout import Layout
from autograder.platforms.gradescope.run import grade_submission, self_test

if __name__ == "__main__":
    action = self_test if sys.argv[2:] == ["--self-test"] else grade_submission
    sys.exit(0 if action(Layout(Path(sys.argv[1]))) else 1)
