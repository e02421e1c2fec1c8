reshaped_only:
  replace: x.reshape(batch, time, self.heads, -1).transpose(1, 2)
  by: x.reshape(batch, self.heads, time, -1)
  message: Your result has the right shape, but its heads mix features from different positions.
not_scaled:
  replace: " / q.shape[3] ** 0.5"
  message: Your scores are not divided by the square root of a head's width.
sees_the_future:
  replace: .masked_fill(later, -torch.inf)
  message: Your positions attend to later ones too.
joined_out_of_order:
  replace: mixed.transpose(1, 2)
  by: mixed
  message: When you join the heads, features from different positions end up in one row.
first_shortcut_missing:
  replace: y = x + self.attention
  by: y = self.attention
  message: Your block does not add its input to the attention layer's output.
