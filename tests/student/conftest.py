from tests.handout.fixtures import course, handout, pristine

__all__ = ["course", "handout", "pristine"]
