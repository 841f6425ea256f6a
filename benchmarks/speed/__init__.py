"""Speed and memory, each beside its peer or its smaller self in one run. Run them on an idle machine."""
