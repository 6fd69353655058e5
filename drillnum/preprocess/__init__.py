"""From raw samples to network inputs: bins, denoising, scaling and windows."""
