"""What is generated from `bubblesim reference`."""
