"""Makes a page of oral questions from each student's own code, and the examiner's key."""
