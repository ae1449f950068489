"""Fine-tuning of local models. Only `lora` and what it imports need the `train` extra."""
