"""Small edits of a student's own code, made from general rules and the student's own names."""
