"""Model Sureness: how few of the training cases a model needs (Williams and Kovalerchuk)."""
