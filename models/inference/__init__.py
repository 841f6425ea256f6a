"""A text's intent: the classifier, its calibration, and the model that holds them."""
