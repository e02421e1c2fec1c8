"""Final marks: the automatic ones, what people entered, and the late penalty."""
