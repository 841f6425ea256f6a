"""Claims jobs, runs each in a child process and saves the result."""
