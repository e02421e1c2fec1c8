"autoencoder_step: error.item() -> error": A tensor holding one number is accepted for that number.
"pca_reconstruction: torch.linalg.svd(x - mean, full_matrices=False) -> torch.linalg.svd(x - mean)": >-
  The full decomposition only adds rows to Vh beyond those that are kept. It differs in memory alone.
"pca_reconstruction: full_matrices=False -> full_matrices=True": The same, written out.
