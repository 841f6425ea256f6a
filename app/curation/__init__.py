"""What people do with a model: edit it, review it, map it, follow its trends and export it."""
