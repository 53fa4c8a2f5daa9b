"""What Weka inherits from Java: its random generator, date patterns and number formats."""
