"""Live classification: loaded models, shared batches and saved traffic. Nothing here imports torch."""
