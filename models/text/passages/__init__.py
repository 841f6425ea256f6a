"""The parts of one message: where it can be cut, and which parts are small talk."""
