"""What every process needs around its work: logs, child processes, queues and periodic chores."""
