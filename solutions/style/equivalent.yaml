"transfer_loss: torch.tensor(0.0) -> 0.0": Adding the first block's term makes either a tensor.
