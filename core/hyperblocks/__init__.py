"""Hyperblocks: classes described by intervals on the features (Huber, Kovalerchuk and Recaido)."""
