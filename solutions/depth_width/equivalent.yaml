"count_linear_pieces: -b[j] -> b[j]": Mirroring every corner leaves the same ones coinciding.
"count_linear_pieces: slope_changes.get(corner, 0) + v[j] * abs(w[j]) -> slope_changes.get(corner, 0) - v[j] * abs(w[j])": >-
  Every total changes its sign, so the same ones are zero.
