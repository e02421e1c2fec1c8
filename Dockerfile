# The grader, for a machine whose own system cannot confine code, such as macOS or Windows.
# The image holds no course: mount one, as docs/sandbox.md shows.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md constraints.txt /engine/
COPY autograder /engine/autograder
RUN pip install --no-cache-dir -c /engine/constraints.txt /engine

WORKDIR /course
ENTRYPOINT ["autograder"]
