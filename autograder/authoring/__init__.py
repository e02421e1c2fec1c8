"""What a course's author runs: verify, mutate, release, scaffold."""
