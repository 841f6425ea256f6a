"""Finds what a customer asks for among the greetings, answers and thanks."""
