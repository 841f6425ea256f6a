"""A package, so that its browser and service stop before the other tests run."""
